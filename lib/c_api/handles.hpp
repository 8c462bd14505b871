#pragma once

#include <new>
#include <type_traits>

#include "bitflock/bitflock.h"
#include "bitflock/detector.hpp"
#include "bitflock/operator.hpp"
#include "bitflock/queue.hpp"

// The C++ objects that live inside the C API's opaque structs.
namespace bitflock::c_api {

template <class Object, class Handle>
constexpr bool fits() {
  return sizeof(Object) <= sizeof(Handle) && alignof(Handle) % alignof(Object) == 0;
}

template <class Object, class Handle>
void place(Handle* handle, const Object& object) {
  static_assert(fits<Object, Handle>());
  new (handle) Object(object);
}

template <class Object, class Handle>
auto& inside(Handle* handle) {
  return *reinterpret_cast<std::conditional_t<std::is_const_v<Handle>, const Object, Object>*>(handle);
}

inline bitflock_status to_c(Status status) { return static_cast<bitflock_status>(status); }
inline bitflock_fault to_c(const Fault& fault) { return {fault.row, fault.column, fault.bytes_needed}; }

}  // namespace bitflock::c_api
