#include "snapshot/level_section.hpp"

#include <initializer_list>

#include "bitflock/detail/parts.hpp"

namespace bitflock::detail {
namespace {

Levels* levels_of(const Accumulator& totals) {
  Engine* engine = Engine::owner_of(totals);
  if (engine == nullptr || !has_levels(engine->config)) return nullptr;
  return &engine->source<BinaryFrameMemory>().levels;
}

}  // namespace

void write_levels(Encoder& encoder, const Accumulator& totals) {
  const Levels* levels = levels_of(totals);
  if (levels == nullptr || levels->age == 0) return;
  encoder.begin_section(Section::levels, level_words(levels->size));
  encoder.transfer(levels->age);
  for (std::uint32_t index = 0; index < levels->size; ++index) {
    const Levels::Channel& channel = levels->channels[index];
    for (const std::int32_t number : {channel.level, channel.sum, channel.spread}) {
      encoder.transfer(static_cast<std::uint32_t>(number));
    }
  }
}

bool read_levels(Decoder& decoder, const Accumulator& totals, bool adopt) {
  Levels* const levels = adopt ? levels_of(totals) : nullptr;
  const auto number = [&] { return static_cast<std::int32_t>(decoder.word()); };
  const std::uint32_t age = decoder.word();
  for (std::uint32_t index = 0; index < totals.settings().channels; ++index) {
    const std::int32_t level = number(), sum = number(), spread = number();
    if (!Levels::plausible(level, sum, spread, age)) return false;
    if (levels != nullptr) levels->channels[index] = Levels::Channel::of(level, sum, spread);
  }
  if (levels != nullptr) levels->age = age;
  return true;
}

}  // namespace bitflock::detail
