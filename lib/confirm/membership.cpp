#include "confirm/membership.hpp"

#include "bitflock/random.hpp"
#include "cluster/group_table.hpp"
#include "support/resumable.hpp"

namespace bitflock::detail {
namespace {

// Members differ in strength by at least this share, however alike a few of them look.
constexpr float kLeastScatter = 0.15F;
// A margin of this size tells as much of the scatter as its own noise lets it, so larger ones weigh no more.
constexpr float kTellingMargin = 3;
// Before any is seen, a stream is expected to have this many channels that are in no group.
constexpr float kExpectedStrays = 0.125F;
// A channel is plainly no member if a member would be beyond doubt, and it has next to nothing: a margin that could be
// chance, or under an eighth of a member's. It then counts as a stray, and not as a sign that members differ.
constexpr float kBeyondDoubt = 8;
constexpr float kChanceMargin = 2.5F;
// A channel leaves its group only against these odds. A doubtful guess is more use than none, and is not firm anyway.
constexpr float kOddsToLeave = 10;
// Scores include the common signal. A group that is followed better by this many standard errors overrules them.
constexpr float kOverrule = 3;
constexpr float kMuch = 0.5F;  // See plainly_stays().
// Channels move together, so two can swap places for ever. From this sweep on, they take turns.
constexpr std::uint32_t kFirstSweepInTurns = 4;

}  // namespace

bool PriorFit::run(Budget& budget) {
  const Partition& partition = fitted_.model.partition;
  BITFLOCK_BEGIN(resume_);
  BITFLOCK_EACH_CHANNEL(channel_, partition, add(channel_), ChannelScores::kCostPerSet + 96 * partition.sets());
  BITFLOCK_END;
}

void PriorFit::add(std::uint32_t channel) {
  const Partition& partition = fitted_.model.partition;
  const std::uint32_t set = partition.set_of(channel);
  if (!partition.grouped(channel) || fitted_.model.set(set).size < 2) {
    ++strays_;
    return;
  }
  const auto [seen, expected] = ChannelScores(fitted_, channel).following(set);
  if (expected > kBeyondDoubt && seen < larger(kChanceMargin, expected / kBeyondDoubt)) {
    ++strays_;
    return;
  }
  ++members_;
  negatives_ += seen < 0 ? 1.0F : 0.0F;
  // Least squares for (seen - expected)^2 = 1 + spread expected^2.
  const float weight = square(expected / (square(kTellingMargin) + square(expected)));
  scatter_ += weight * (square(seen - expected) - 1);
  weight_ += weight * square(expected);
}

// A stray joins the best of all the groups. And for each member whose margin is negative, there is likely to be a stray
// whose margin is positive by chance.
Prior PriorFit::result() const {
  const auto groups = static_cast<float>(fitted_.model.partition.groups);
  return {larger(scatter_ / (weight_ + kNearZero), 0) + square(kLeastScatter),
          (groups * (strays_ + kExpectedStrays) + 2 * negatives_) / (members_ + 1)};
}

bool Reassignment::run(Budget& budget) {
  const Partition& partition = fitted_.model.partition;
  BITFLOCK_BEGIN(resume_);
  BITFLOCK_EACH_CHANNEL(channel_, partition, reconsider(channel_), ChannelScores::kCostPerSet * (partition.sets() + 2));
  BITFLOCK_END;
}

void Reassignment::reconsider(std::uint32_t channel) {
  const Partition& partition = fitted_.model.partition;
  const std::uint32_t set = choose(channel);
  if (set == partition.set_of(channel)) return;
  moved_ = true;
  if (sweep_ < kFirstSweepInTurns || (Random::mix(channel + (sweep_ << 24)) & 1) != 0) partition.put(channel, set);
}

// Most channels do, and this spares them the margins: it has much of a member's link, and no set comes near that.
bool Reassignment::plainly_stays(const ChannelScores& scores, std::uint32_t own) const {
  const GroupModel& model = fitted_.model;
  const float link = scores.mean(own), within = model.set(own).within;
  if (link < kMuch * model.set(own).typical || scores.plain(own) < kOverrule) return false;
  for (std::uint32_t set = 0; set < model.partition.sets(); ++set) {
    const float rival = set == own ? 0 : scores.mean(set);
    if (rival > 0 && square(rival) * within > square(kMuch * link) * smaller(model.set(set).within, within))
      return false;
  }
  return true;
}

std::uint32_t Reassignment::choose(std::uint32_t channel) const {
  const GroupModel& model = fitted_.model;
  const std::uint32_t none = model.partition.groups, own = model.partition.set_of(channel);
  const ChannelScores scores(fitted_, channel);
  if (own != none && plainly_stays(scores, own)) return own;
  std::uint32_t by_score = none, by_margin = none;
  Margin scored{}, followed{};
  for (std::uint32_t group = 0; group < none; ++group) {
    if (model.set(group).size < 2) continue;
    const Margin margin = scores.following(group);
    if (by_margin == none || margin.seen > followed.seen) by_margin = group, followed = margin;
    // A member of a very small group has too large a part in that group's own correlation to be scored fairly.
    const bool keeps_own = own != none && model.set(own).size <= GroupTable::kSmallGroup;
    if (keeps_own ? group == own : by_score == none || scores.score(group) > scores.score(by_score)) {
      by_score = group, scored = margin;
    }
  }
  const auto odds_against = [&](const Margin& margin) {
    return prior_.stray_odds * ratio_for_neither(margin, prior_.spread);
  };
  const bool follows_best = has_bit(shown_, by_margin) && followed.seen > kChanceMargin && odds_against(followed) < 1;
  if (by_score != none && !(follows_best && followed.seen > scored.seen + kOverrule)) {
    if (own == none ? has_bit(shown_, by_score) && odds_against(scored) < 1
                    : odds_against(scored) < kOddsToLeave || !(has_bit(shown_, by_score) || has_bit(shown_, own))) {
      return by_score;
    }
  }
  if (follows_best) return by_margin;
  return has_bit(shown_, own) ? none : own;
}

}  // namespace bitflock::detail
