#pragma once

#include <cstdint>

namespace bitflock {

inline constexpr std::uint8_t kUnassigned = 255;

enum class Verdict : std::uint8_t {
  none,       // No evidence of groups. One signal shared by all channels is not a grouping.
  tentative,  // There are groups; some channels may be misplaced.
  settled,    // Every assigned channel is right, with the configured confidence.
};

// Why a channel is unassigned.
enum class Reason : std::uint8_t {
  assigned,
  constant,   // It never changes.
  absent,     // It was never present, or so long ago that it is forgotten.
  no_edges,   // A node on its own.
  unrelated,  // It follows none of the groups.
};

// What stands between a result and `settled`. Where several things do, it is the first of these.
enum class Obstacle : std::uint8_t {
  none,
  no_evidence,      // The verdict is `none`.
  drift,            // Channel means differ between parts of the stream.
  inverted,         // Some channel runs against a group.
  unknown_pairs,    // Some channels were too seldom seen together.
  more_groups,      // A group splits further, or the unassigned channels hold another.
  fewer_groups,     // Some group has no signal of its own, or fewer were found than asked for.
  unexplained,      // The groups may leave a pattern unexplained.
  little_evidence,  // The groups have only just emerged from the noise, or rest on a few samples.
  moving,           // Some channel is part-way through a move.
  unsure_channels,  // Some channel is not firm, or the doubts about all of them add up to too much.
};

// What has gone wrong with a channel since it was seen to follow its group: see Config::health.
enum class Health : std::uint8_t {
  ok,
  stuck,     // It has stopped changing, or gives only wild values.
  floating,  // It changes, but follows no group.
  inverted,  // It runs against its group.
  weakened,  // It follows its group by well under what it did.
};

struct ChannelResult {
  std::uint8_t group = kUnassigned;  // The best guess, whatever the verdict.
  Reason reason = Reason::assigned;
  bool moved = false;  // It left a group that it clearly belonged to, in the latest solve.
  // With ignore_polarity, it runs against most of its group. Without, it is unassigned because it runs against a group,
  // which bars `settled`.
  bool inverted = false;
  // Standard errors by which it follows its group, beyond any common signal and better than it follows the next best.
  float margin = 0;
  bool firm = false;              // It is in the right group, with the configured confidence, whatever the verdict.
  std::uint32_t wild_values = 0;  // Of its real values, those set aside so far.
  Health health = Health::ok;     // A fault stays until Detector::clear_health().
  bool flagged = false;           // The fault is new in the latest result.
  bool off = false;               // See Detector::switch_off().
  float strength = 0;             // Its correlation with its group's signal. 0 without a group, and in a graph.
};

struct Result {
  Verdict verdict = Verdict::none;
  std::uint8_t groups = 0;            // That have members. Tracking may leave gaps in their numbers.
  std::uint8_t supported_groups = 0;  // Of those, how many the data tell apart.
  bool more_groups = false;           // Some group splits further.
  bool drift = false;                 // Channel means differ between parts of the stream, which bars `settled`.
  bool avoiding = false;              // A graph whose groups link to each other rather than within themselves.
  bool certified = false;             // Every SDP of this solve was proved optimal. It says nothing of the truth.
  bool unique = false;                // And, in a named model, the split is the SDP's only optimum.
  std::uint32_t assigned = 0;         // Channels with a group.
  std::uint32_t moved = 0;            // Channels with ChannelResult::moved.
  float evidence = 0;                 // The strongest pattern over what noise can make; above 1 leaves `none`.
  float doubt = 1;                    // Estimated chance that some assigned channel is misplaced.
  float effective_samples = 0;        // Of a typical channel, after forgetting and dependence; 0 for a graph.
  std::uint64_t samples = 0;          // Pushed before this solve began.
  std::uint64_t wild_values = 0;      // Of those samples' real values, how many were set aside.
  std::uint32_t firm = 0;             // Channels with ChannelResult::firm.
  Obstacle obstacle = Obstacle::no_evidence;
  std::uint16_t faulty = 0;  // Channels whose health is not ok.
};

// Lower-case names in static storage: "settled", "no edges". Reason::assigned and Obstacle::none give "".
const char* describe(Verdict verdict);
const char* describe(Reason reason);
const char* describe(Obstacle obstacle);
const char* describe(Health health);

}  // namespace bitflock
