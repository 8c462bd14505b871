#include "c_api/handles.hpp"

using bitflock::SampleQueue;
using namespace bitflock::c_api;

namespace {

template <auto init>
bitflock_status start(bitflock_queue* queue, uint32_t channels, void* buffer, size_t bytes) {
  SampleQueue fresh;
  const bitflock::Status status = (fresh.*init)(channels, buffer, bytes);
  if (status == bitflock::Status::ok) place(queue, fresh);
  return to_c(status);
}

}  // namespace

bitflock_status bitflock_queue_init(bitflock_queue* queue, uint32_t channels, void* buffer, size_t bytes) {
  return start<&SampleQueue::init>(queue, channels, buffer, bytes);
}

bitflock_status bitflock_queue_init_frames(bitflock_queue* queue, uint32_t channels, void* buffer, size_t bytes) {
  return start<&SampleQueue::init_frames>(queue, channels, buffer, bytes);
}

bool bitflock_queue_push(bitflock_queue* queue, const uint8_t* sample) {
  return inside<SampleQueue>(queue).push(sample);
}

uint32_t bitflock_queue_push_many(bitflock_queue* queue, const uint8_t* samples, uint32_t count) {
  return inside<SampleQueue>(queue).push(samples, count);
}

uint32_t bitflock_queue_push_frames(bitflock_queue* queue, const int16_t* frames, uint32_t count) {
  return inside<SampleQueue>(queue).push(frames, count);
}

uint32_t bitflock_queue_size(const bitflock_queue* queue) { return inside<SampleQueue>(queue).size(); }

uint32_t bitflock_queue_dropped(const bitflock_queue* queue) { return inside<SampleQueue>(queue).dropped(); }
