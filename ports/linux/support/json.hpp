#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace bitflock::cli {

// A JSON value: a front for nlohmann's library, which is slow to compile. Objects keep their keys in order.
class Json {
 public:
  Json();  // Null, until set() makes it an object.
  Json(bool value);
  Json(double value);  // Null unless finite.
  Json(float value);   // With no more digits than a float has.
  Json(std::int64_t value);
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Json(Integer value) : Json(static_cast<std::int64_t>(value)) {}
  Json(std::string_view text);
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const std::string& text) : Json(std::string_view(text)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  Json(Json&& other) noexcept;
  ~Json();

  static Json array();

  Json& set(const char* key, Json value);
  Json& append(Json value);

  // One line of printable ASCII with no "<", so that it is inert in a terminal and inside a web page.
  std::string text() const;

 private:
  struct Value;
  std::unique_ptr<Value> value_;
};

}  // namespace bitflock::cli
