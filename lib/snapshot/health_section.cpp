#include "snapshot/health_section.hpp"

#include <algorithm>

#include "bitflock/detail/parts.hpp"
#include "snapshot/bit_fields.hpp"
#include "track/health.hpp"

namespace bitflock::detail {
namespace {

static_assert(static_cast<int>(Health::weakened) == 4, "the format stores these numbers, so new ones must go last");

HealthMemory* health_of(const Accumulator& totals) {
  const Engine* const engine = Engine::owner_of(totals);
  return engine != nullptr ? engine->memory.health : nullptr;
}

// A Rough is stored as the upper half of a float. Two share a word.
void transfer_pair(Encoder& encoder, Rough low, Rough high) {
  const auto bits = [](float number) { return __builtin_bit_cast(std::uint32_t, number); };
  encoder.transfer(bits(high) | bits(low) >> 16);
}
void transfer_pair(Decoder& decoder, Rough& low, Rough& high) {
  const std::uint32_t word = decoder.word();
  low = Rough(__builtin_bit_cast(float, word << 16));
  high = Rough(__builtin_bit_cast(float, word >> 16 << 16));
}

template <class Codec, class Channel>
void transfer_numbers(Codec& codec, Channel& vitals) {
  for (auto* number : {&vitals.coupling, &vitals.change, &vitals.presence, &vitals.usual_coupling, &vitals.usual_change,
                       &vitals.known})
    codec.transfer(*number);
  codec.transfer(vitals.wild);
  transfer_pair(codec, vitals.usual_rival, vitals.noise);
  transfer_pair(codec, vitals.scatter, vitals.events);
  transfer_pair(codec, vitals.loss, vitals.stillness);
  transfer_pair(codec, vitals.kept, vitals.suspect_samples);
  transfer_pair(codec, vitals.suspect_share, vitals.taint);
  Rough unused(0);
  transfer_pair(codec, vitals.variance, unused);
}

std::uint32_t pack_state(const Vitals& vitals) {
  Packer state = Packer().add(vitals.home, 8).add(vitals.found, 8).add(vitals.health, 8);
  for (const bool flag : {vitals.flagged, vitals.off, vitals.was_off, vitals.resting, vitals.member, vitals.against,
                          vitals.eventful, vitals.relearns}) {
    state = state.add(flag, 1);
  }
  return state.word;
}

// False if no channel could have been in that state.
bool unpack_state(std::uint32_t word, Vitals& vitals) {
  Unpacker state{word};
  vitals.home = state.byte();
  vitals.found = static_cast<Health>(state.byte());
  vitals.health = static_cast<Health>(state.byte());
  vitals.flagged = state.flag();
  vitals.off = state.flag();
  vitals.was_off = state.flag();
  vitals.resting = state.flag();
  vitals.member = state.flag();
  vitals.against = state.flag();
  vitals.eventful = state.flag();
  vitals.relearns = state.flag();
  return vitals.home <= kMaxGroups && vitals.found <= Health::weakened && (vitals.home != 0 || !vitals.member) &&
         (vitals.health == Health::ok || vitals.health == vitals.found) && (vitals.resting || !vitals.off);
}

void count_faults(Engine& engine) {
  const Vitals* const vitals = engine.memory.health->vitals;
  engine.published.faulty = static_cast<std::uint16_t>(std::count_if(
      vitals, vitals + engine.config.channels, [](const Vitals& channel) { return channel.health != Health::ok; }));
}

}  // namespace

void write_strengths_and_health(Encoder& encoder, const Accumulator& totals) {
  const Engine* const engine = Engine::owner_of(totals);
  if (engine == nullptr) return;
  const std::uint32_t channels = engine->config.channels;
  const auto strength = [&](std::uint32_t channel) {
    return static_cast<std::uint16_t>(channel < channels ? engine->memory.strengths[channel] : 0);
  };
  encoder.begin_section(Section::strengths, strength_words(channels));
  for (std::uint32_t channel = 0; channel < channels; channel += 2)
    encoder.transfer(Packer().add(strength(channel), 16).add(strength(channel + 1), 16).word);

  const HealthMemory* const health = engine->memory.health;
  if (health == nullptr) return;
  encoder.begin_section(Section::health, health_words(channels));
  encoder.transfer(health->samples);
  encoder.transfer(weight_by_now(health->memory, totals.retention()));
  encoder.transfer(health->changed_homes);
  encoder.transfer(Packer().add(health->torn, 1).word);
  for (const Vitals* vitals = health->vitals; vitals != health->vitals + channels; ++vitals) {
    transfer_numbers(encoder, *vitals);
    encoder.transfer(pack_state(*vitals));
  }
}

bool read_strengths(Decoder& decoder, const Accumulator& totals, bool adopt) {
  const Engine* const engine = adopt ? Engine::owner_of(totals) : nullptr;
  const std::uint32_t channels = totals.settings().channels;
  Unpacker pair{0};
  for (std::uint32_t channel = 0; channel < channels; ++channel) {
    if (channel % 2 == 0) pair.rest = decoder.word();
    const auto strength = static_cast<Strength>(pair.take(16));
    // A result for other settings has been dropped, and its strengths go with it.
    if (engine != nullptr && engine->published.samples != 0) engine->memory.strengths[channel] = strength;
  }
  return true;
}

// Any float is possible, since none is ever used as an index or a count.
bool read_health(Decoder& decoder, const Accumulator& totals, bool adopt) {
  HealthMemory* const health = adopt ? health_of(totals) : nullptr;
  std::uint64_t samples = 0;
  decoder.transfer(samples);
  const std::uint32_t weight = decoder.word(), changed_homes = decoder.word(), torn = decoder.word();
  if (torn > 1) return false;
  for (std::uint32_t channel = 0; channel < totals.settings().channels; ++channel) {
    Vitals vitals{};
    transfer_numbers(decoder, vitals);
    if (!unpack_state(decoder.word(), vitals)) return false;
    if (health == nullptr) continue;
    if (vitals.home > Engine::owner_of(totals)->config.groups) vitals.home = 0, vitals.member = false, vitals.known = 0;
    health->vitals[channel] = vitals;
  }
  if (health == nullptr) return true;
  health->samples = samples;
  health->memory = {0, weight, totals.retention().ages};
  health->changed_homes = changed_homes;
  health->torn = torn != 0;
  count_faults(*Engine::owner_of(totals));
  return true;
}

void forget_readings(const Accumulator& totals) {
  if (HealthMemory* const health = health_of(totals)) health->torn = true;
}

void pass_strengths_and_health(const Accumulator& from, const Accumulator& to) {
  const Engine& source = *Engine::owner_of(from);
  Engine& target = *Engine::owner_of(to);
  if (target.published.samples != 0)
    std::copy_n(source.memory.strengths, source.config.channels, target.memory.strengths);
  if (target.memory.health == nullptr) return;
  // What is usual is in the units of the other's totals.
  for (std::uint32_t channel = 0; source.memory.health != nullptr && channel < source.config.channels; ++channel) {
    const Vitals theirs = source.memory.health->vitals[channel];
    Vitals& own = target.memory.health->vitals[channel] = Vitals{};
    own.found = own.health = theirs.health;
    own.off = theirs.off;
    own.resting = own.was_off = theirs.resting;
    own.taint = theirs.taint;
  }
  forget_readings(to);
  count_faults(target);
}

}  // namespace bitflock::detail
