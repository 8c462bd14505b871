#include "snapshot/tracking.hpp"

#include <limits>
#include <optional>

#include "accumulate/moment_channel.hpp"
#include "bitflock/detail/parts.hpp"
#include "snapshot/bit_fields.hpp"
#include "support/margin.hpp"
#include "track/tracker.hpp"

namespace bitflock::detail {
namespace {

// The format stores these numbers as they are, so new ones must go last.
static_assert(static_cast<int>(Method::exact) == 2 && static_cast<int>(Model::dense_subgraph) == 3 &&
              static_cast<int>(Verdict::settled) == 2 && static_cast<int>(Obstacle::unsure_channels) == 10 &&
              kUngrouped == 32 && kConstant == 33 && kAbsent == 34 && kMarginSteps == 64);

// The settings that a result is an answer to. Under others, it might be false.
struct Question {
  std::uint32_t groups = 0, choices = 0, size = 0, confidence = 0;

  static Question of(const Config& config) {
    const Packer choices = Packer()
                               .add(config.method, 8)
                               .add(config.model, 8)
                               .add(config.auto_groups, 1)
                               .add(config.ignore_polarity, 1)
                               .add(config.refine, 1);
    return {config.groups, choices.word, config.size, __builtin_bit_cast(std::uint32_t, config.confidence)};
  }
  bool operator==(const Question& other) const {
    return groups == other.groups && choices == other.choices && size == other.size && confidence == other.confidence;
  }
};

template <class Codec, class Asked>
void transfer_question(Codec& codec, Asked& question) {
  for (auto* word : {&question.groups, &question.choices, &question.size, &question.confidence}) codec.transfer(*word);
}

template <class Codec, class Outcome>
void transfer_numbers(Codec& codec, Outcome& result) {
  for (auto* count : {&result.assigned, &result.moved, &result.firm}) codec.transfer(*count);
  for (auto* number : {&result.evidence, &result.doubt, &result.effective_samples}) codec.transfer(*number);
  codec.transfer(result.samples);
  codec.transfer(result.wild_values);
}

void write_result(Encoder& encoder, const Result& result, bool crowded) {
  encoder.transfer(Packer()
                       .add(result.verdict, 8)
                       .add(result.obstacle, 8)
                       .add(result.groups, 8)
                       .add(result.supported_groups, 8)
                       .word);
  encoder.transfer(Packer()
                       .add(result.more_groups, 1)
                       .add(result.drift, 1)
                       .add(result.certified, 1)
                       .add(result.unique, 1)
                       .add(crowded, 1)
                       .word);
  transfer_numbers(encoder, result);
}

// False if a bit is set that has no meaning.
bool read_result(Decoder& decoder, Result& result, bool& crowded) {
  Unpacker bytes{decoder.word()};
  result.verdict = static_cast<Verdict>(bytes.byte());
  result.obstacle = static_cast<Obstacle>(bytes.byte());
  result.groups = bytes.byte();
  result.supported_groups = bytes.byte();
  Unpacker flags{decoder.word()};
  for (bool* flag : {&result.more_groups, &result.drift, &result.certified, &result.unique, &crowded})
    *flag = flags.flag();
  transfer_numbers(decoder, result);
  return flags.rest == 0;
}

bool plausible(const Result& result, std::uint32_t groups, std::uint32_t channels) {
  const auto up_to = [](float number, float most) { return at_most(number, most) && number >= 0; };
  constexpr float kAnyFinite = std::numeric_limits<float>::max();
  const Verdict implied = result.obstacle == Obstacle::none          ? Verdict::settled
                          : result.obstacle == Obstacle::no_evidence ? Verdict::none
                                                                     : Verdict::tentative;
  return result.obstacle <= Obstacle::unsure_channels && result.verdict == implied && result.groups <= groups &&
         result.supported_groups <= result.groups && result.assigned <= channels && result.moved <= channels &&
         result.firm <= channels && up_to(result.evidence, kAnyFinite) && up_to(result.doubt, 1) &&
         up_to(result.effective_samples, kAnyFinite);
}

constexpr std::uint32_t kLabelBits = 6, kLabelMask = (1U << kLabelBits) - 1;

std::uint32_t pack(const ChannelRecord& record) {
  const auto margin = static_cast<std::uint16_t>(record.margin);
  return Packer()
      .add(margin, 16)
      .add(record.label, kLabelBits)
      .add(record.anchor, kLabelBits)
      .add(record.firm, 1)
      .add(record.inverted, 1)
      .add(record.moved, 1)
      .word;
}

// False if no detector with so many groups could have had that record.
bool unpack(std::uint32_t word, std::uint32_t groups, ChannelRecord& record) {
  Unpacker fields{word};
  record.margin = static_cast<std::int16_t>(fields.take(16));
  record.label = fields.take(kLabelBits) & kLabelMask;
  record.anchor = fields.take(kLabelBits) & kLabelMask;
  record.firm = fields.flag();
  record.inverted = fields.flag();
  record.moved = fields.flag();
  const bool ungrouped = record.label >= kUngrouped && record.label <= kAbsent && record.firm == 0 && record.moved == 0;
  return fields.rest == 0 && record.anchor <= groups && (record.label < groups || ungrouped);
}

// Gives a detector the tracking that was made for some question. If its own is another, it takes only the numbers:
// anchors would hold channels in groups that it was not asked for, and report moves that are none.
class Heir {
 public:
  Heir(Engine& engine, const Question& question) : engine_(engine), whole_(question == Question::of(engine.config)) {}

  void take(const Result& result, bool crowded) const {
    const std::uint16_t faulty = engine_.published.faulty;  // Faults are not part of the tracking's section.
    engine_.published = whole_ ? result : Result{};
    engine_.published.faulty = faulty;
    engine_.crowded = crowded;
    engine_.confirmed = false;
  }
  void take(std::uint32_t channel, const ChannelRecord& record) const {
    ChannelRecord& own = engine_.memory.records[channel];
    own = whole_ ? record : kNoRecord;
    engine_.memory.strengths[channel] = 0;
    if (record.label < engine_.config.groups) own.label = record.label;
  }

 private:
  Engine& engine_;
  bool whole_;
};

}  // namespace

void write_tracking(Encoder& encoder, const Accumulator& totals) {
  const Engine* engine = Engine::owner_of(totals);
  if (engine == nullptr) return;
  const std::uint32_t channels = engine->config.channels;
  const Question question = Question::of(engine->config);
  encoder.begin_section(Section::tracking, tracking_words(channels));
  transfer_question(encoder, question);
  write_result(encoder, engine->published, engine->crowded);
  for (std::uint32_t channel = 0; channel < channels; ++channel)
    encoder.transfer(pack(engine->memory.records[channel]));
}

bool read_tracking(Decoder& decoder, const Accumulator& totals, bool adopt) {
  const std::uint32_t channels = totals.settings().channels;
  Question question;
  Result result;
  bool crowded = false;
  transfer_question(decoder, question);
  if (!read_result(decoder, result, crowded) || question.groups < 2 || question.groups > kMaxGroups ||
      !plausible(result, question.groups, channels)) {
    return false;
  }
  std::optional<Heir> heir;
  if (Engine* engine = Engine::owner_of(totals); adopt && engine != nullptr) heir.emplace(*engine, question);
  if (heir) heir->take(result, crowded);
  for (std::uint32_t channel = 0; channel < channels; ++channel) {
    ChannelRecord record = kNoRecord;
    if (!unpack(decoder.word(), question.groups, record)) return false;
    if (heir) heir->take(channel, record);
  }
  return true;
}

void pass_tracking(const Accumulator& from, const Accumulator& to) {
  const Engine& source = *Engine::owner_of(from);
  const Heir heir(*Engine::owner_of(to), Question::of(source.config));
  heir.take(source.published, source.crowded);
  for (std::uint32_t channel = 0; channel < source.config.channels; ++channel)
    heir.take(channel, source.memory.records[channel]);
}

void drop_solve(const Accumulator& totals) {
  Engine* engine = Engine::owner_of(totals);
  if (engine != nullptr) engine->drop_solve();
}

void forget_tracking(const Accumulator& totals) {
  Engine* engine = Engine::owner_of(totals);
  if (engine == nullptr) return;
  engine->forget_groups();
  engine->published = {};
  engine->crowded = false;
}

}  // namespace bitflock::detail
