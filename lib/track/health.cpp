// From the readings to the faults.

#include "track/health.hpp"

#include <cmath>

#include "support/resumable.hpp"

namespace bitflock::detail {
namespace {

// The test is for a channel that keeps this share of its coupling. It sees greater losses sooner.
constexpr float kWeakened = 0.4F;
// Log odds. A healthy channel reaches the first once in 60 million readings. One reading gives at most half of that, so
// no single disturbance raises a flag.
constexpr float kAlarm = 18, kSuspicious = 4;
// Fewer samples than this do not show what is usual for a channel.
constexpr float kLeastKnown = 256;
// From these log odds on, a reading is kept out of what is usual, which would otherwise follow a fault down.
constexpr float kUnusual = 1.5F;
// The shares of its coupling that part an inverted channel, a floating one, a weakened one and a healthy one.
constexpr float kInvertedBelow = -0.3F, kFloatingBelow = 0.2F, kWeakenedBelow = 0.6F;
// An estimate is trusted to within this many standard errors.
constexpr float kErrors = 2;
// Estimates of noise average at most this many readings, which is about as many as 16 bits can.
constexpr float kNoiseReadings = 16;
// A rise counts for at most this many variances.
constexpr float kWildRise = 9;
// A flag waits for its cause to become clear, but only until this share of the memory is new: most of a half-life.
constexpr float kLongestWait = 0.55F;
// A channel has stopped if it changes by under this share of what it did, which is a thirtieth in size.
constexpr float kStill = 1e-3F;
// A group may fall quiet of itself, so stillness alone must last for this share of the memory: over a half-life.
constexpr float kLongStillness = 0.8F;
// A channel is moving, and not failing, if another group gains this share of what its own loses.
constexpr float kMoving = 1.0F / 3;
// Such a gain stands out from the noise once the loss has this many standard errors.
constexpr float kPlainLoss = 6;

// Below this share of a home's precision, what the others add to a channel's own is rounding.
constexpr float kLeastWitness = 1e-4F;

// The share of its usual coupling that a reading shows. Noise that swamps the signal is a loss too.
float share_kept(const Vitals& vitals, const Reading& reading) {
  return reading.coupling / (vitals.usual_coupling * square_root(larger(reading.change / vitals.usual_change, 1)));
}

// The variance of that, for one sample.
float noise_of(const Vitals& vitals) {
  return larger(vitals.noise, vitals.scatter) / vitals.usual_coupling / vitals.usual_coupling;
}

bool suspects(const Vitals& vitals) { return larger(vitals.loss, vitals.stillness) >= kSuspicious; }

bool is_still(const Vitals& vitals, const Reading& reading) { return reading.change < kStill * vitals.usual_change; }

}  // namespace

void start_afresh(Vitals& vitals) {
  vitals.found = vitals.health = Health::ok;
  vitals.flagged = false;
  vitals.relearns = true;
  vitals.known = vitals.usual_coupling = vitals.usual_change = 0;
  vitals.noise = vitals.scatter = vitals.loss = vitals.stillness = Rough(0);
}

bool Diagnosis::run(Budget& budget) {
  BITFLOCK_BEGIN(resume_);
  for (channel_ = 0; channel_ < size_; ++channel_) {
    add_to_home(channel_);
    BITFLOCK_SPEND(128);
  }
  for (channel_ = 0; channel_ < size_; ++channel_) {
    judge(channel_);
    BITFLOCK_SPEND(512);
  }
  health_.changed_homes = 0;
  health_.torn = false;
  BITFLOCK_END;
}

// A change of members changes every coupling in the home, so that one reading is passed over.
bool Diagnosis::comparable(std::uint32_t channel) const {
  const Vitals& vitals = health_.vitals[channel];
  return !health_.readings[channel].samples.is_zero() && vitals.member && health_.homes[vitals.home - 1].members >= 2 &&
         !has_bit(health_.changed_homes, vitals.home - 1U);
}

bool Diagnosis::has_norm(std::uint32_t channel) const {
  const Vitals& vitals = health_.vitals[channel];
  return comparable(channel) && vitals.usual_coupling > 0 && vitals.usual_change > 0 && !vitals.noise.is_zero();
}

void Diagnosis::add_to_home(std::uint32_t channel) const {
  const Vitals& vitals = health_.vitals[channel];
  if (!has_norm(channel) || suspects(vitals)) return;
  HomeReading& home = health_.homes[vitals.home - 1];
  const float precision = health_.readings[channel].samples / noise_of(vitals);
  home.precision += precision;
  home.kept += precision * share_kept(vitals, health_.readings[channel]);
  home.held += precision * vitals.coupling / (vitals.presence * vitals.usual_coupling);
}

Diagnosis::Mates Diagnosis::mates_of(std::uint32_t channel) const {
  const Vitals& vitals = health_.vitals[channel];
  const Reading& reading = health_.readings[channel];
  const HomeReading& home = health_.homes[vitals.home - 1];
  const bool counted = has_norm(channel) && !suspects(vitals);
  const float own = counted ? reading.samples / noise_of(vitals) : 0, precision = home.precision - own;
  if (!(precision > kLeastWitness * home.precision)) return {};
  return {(home.kept - (counted ? own * share_kept(vitals, reading) : 0)) / precision, precision};
}

void Diagnosis::judge(std::uint32_t channel) const {
  Vitals& vitals = health_.vitals[channel];
  if (health_.readings[channel].samples.is_zero()) return;
  const Mates mates = mates_of(channel);
  if (vitals.known >= kLeastKnown) {
    if (has_norm(channel) && mates.precision != 0) weigh_coupling(channel, mates);
    weigh_stillness(channel);
    if (vitals.stillness >= kAlarm) vitals.found = Health::stuck;
    if (vitals.loss >= kAlarm && has_norm(channel)) vitals.found = cause(channel);
  }
  learn(channel, mates.kept);
}

// A channel makes none of the changes that are expected of it with a chance of at most exp(-half their number).
void Diagnosis::weigh_stillness(std::uint32_t channel) const {
  Vitals& vitals = health_.vitals[channel];
  const Reading& reading = health_.readings[channel];
  const float log_odds = smaller(0.5F * vitals.events * reading.samples, kAlarm * health_.fresh_share / kLongStillness);
  vitals.stillness = Rough(is_still(vitals, reading) && !vitals.eventful ? vitals.stillness + log_odds : 0);
}

// `level` is the share of their usual coupling that its mates kept. All the members follow that alike, and only a
// channel that is above suspicion has its own part in it measured again.
void Diagnosis::learn(std::uint32_t channel, float level) const {
  Vitals& vitals = health_.vitals[channel];
  const Reading& reading = health_.readings[channel];
  const bool usual = larger(vitals.loss, vitals.stillness) < kUnusual;
  const auto follow = [](Rough& mean, float now, float rate) {
    mean = Rough(mean + larger(rate, 1 / kNoiseReadings) * (now - mean));
  };
  if (usual && !reading.noise.is_zero()) {
    // The start of a fault can look like a long memory, so the noise may at most double.
    follow(vitals.noise, smaller(reading.noise, 2 * vitals.noise), health_.fresh_share);
    follow(vitals.events, reading.events, health_.fresh_share);
  }
  if (!comparable(channel)) return;
  const float of_stream = health_.fresh_samples / at_most_a_word(health_.samples);
  if (!is_still(vitals, reading) || vitals.eventful) learn_change(channel, of_stream);
  if (usual && level > 0) {
    vitals.known += reading.samples * square(level);
    const float rate = reading.samples * level / vitals.known;
    vitals.usual_coupling += rate * (reading.coupling - level * vitals.usual_coupling);
    follow(vitals.usual_rival, reading.rival, rate * level);
  }
  vitals.usual_coupling *= 1 + of_stream * (larger(level, 0) - 1);
}

// The first readings may hold no event at all, so they are plainly averaged until they show the channel's coupling.
// From then on a rise is capped, or the noise of a fault would become usual.
void Diagnosis::learn_change(std::uint32_t channel, float of_stream) const {
  Vitals& vitals = health_.vitals[channel];
  const Reading& reading = health_.readings[channel];
  const bool shown = has_norm(channel) && vitals.known >= larger(kLeastKnown, square(kErrors) * noise_of(vitals));
  const float rise = reading.change - vitals.usual_change;
  vitals.usual_change += shown ? of_stream * smaller(rise, vitals.usual_change)
                               : rise * reading.samples / (vitals.known + reading.samples);
}

// A channel is held to what the rest of its home kept, so a signal that fades for all of them blames none.
void Diagnosis::weigh_coupling(std::uint32_t channel, const Mates& mates) const {
  Vitals& vitals = health_.vitals[channel];
  const Reading& reading = health_.readings[channel];
  const HomeReading& home = health_.homes[vitals.home - 1];
  const bool suspect = suspects(vitals);
  const float noise = noise_of(vitals), kept = share_kept(vitals, reading), level = clamped(mates.kept, 0, 1);
  // The noise was measured on the totals, and grows with a signal that has become louder than it is in those.
  const float louder = larger(home.kept / larger(home.held, kLeastWitness * home.precision), 1);
  const float variance = louder * (noise / reading.samples + 1 / mates.precision);
  const float expected = level * larger(1 - kErrors * square_root(noise / vitals.known), 0);
  const float log_odds = (1 - kWeakened) * expected * (0.5F * (1 + kWeakened) * expected - kept) / variance;
  // A normal law overstates what a few events can show.
  const float most = smaller(kAlarm / 2, vitals.events * reading.samples);
  vitals.loss = Rough(clamped(vitals.loss + smaller(log_odds, most), 0, kAlarm));

  if (suspect) {
    // The fault had begun before this reading did, so these show it whole.
    const float samples = reading.samples * square(level), total = vitals.suspect_samples + samples;
    vitals.kept = Rough((vitals.suspect_samples * vitals.kept + reading.samples * level * kept) / (total + kNearZero));
    vitals.suspect_samples = Rough(total);
    vitals.suspect_share = Rough(vitals.suspect_share + health_.fresh_share);
    return;
  }
  vitals.suspect_samples = vitals.suspect_share = Rough(0);
  // Real couplings scatter by more than sampling explains. That is learnt from their rises alone, so that a fault
  // cannot pass for it.
  if (kept < mates.kept) return;
  const float squared = smaller(square(kept - mates.kept) / variance, kWildRise) * larger(vitals.noise, vitals.scatter);
  vitals.scatter = Rough(vitals.scatter + (squared - vitals.scatter) / kNoiseReadings);
}

// Of a loss that is beyond doubt; ok while it is too early to say.
Health Diagnosis::cause(std::uint32_t channel) const {
  const Vitals& vitals = health_.vitals[channel];
  const Reading& reading = health_.readings[channel];
  if (vitals.suspect_samples.is_zero()) return Health::ok;
  if (is_still(vitals, reading)) return Health::stuck;

  // These three are correlations with a group's signal, over all the totals.
  const float unit = 1 / square_root(vitals.variance * health_.homes[vitals.home - 1].variance + square(kNearZero));
  const float loss = unit * (vitals.usual_coupling - vitals.coupling / vitals.presence);
  const float gain = reading.rival - vitals.usual_rival,
              error = unit * square_root(vitals.noise / health_.memory.samples);
  if (gain > larger(kMoving * loss, kErrors * error)) return Health::ok;

  const float doubt = smaller(std::fabs(vitals.kept - kFloatingBelow), std::fabs(vitals.kept - kInvertedBelow));
  const bool clear =
      doubt > kErrors * square_root(noise_of(vitals) / vitals.suspect_samples) && loss > kPlainLoss * error;
  if (vitals.kept >= kWeakenedBelow || (!clear && vitals.suspect_share < kLongestWait)) return Health::ok;
  return vitals.kept < kInvertedBelow   ? Health::inverted
         : vitals.kept < kFloatingBelow ? Health::floating
                                        : Health::weakened;
}

}  // namespace bitflock::detail
