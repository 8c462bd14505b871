#include "detect/margins.hpp"

#include <algorithm>

#include "detect/source.hpp"
#include "kernels/vector.hpp"
#include "support/resumable.hpp"
#include "support/scalar.hpp"

namespace bitflock::detail {
namespace {

// The chance, before seeing data, that some channel is far weaker than the spread of the others suggests.
constexpr float kOddChannel = 0.03F;
// Splitting one group along its noise gives margins of about 1.6 on average, and more if few channels are picked.
constexpr float kNoiseMargin = 1.8F;
// The prior is fitted to the very margins that it judges, which flatters them.
constexpr float kCaution = 2;
constexpr float kHiddenGroup = 0.12F;
constexpr float kFaint = 3.5F;
constexpr float kVeryClear = 20;

float normal_density(float z) { return 0.39894228F * exponential(-0.5F * z * z); }

}  // namespace

bool Margins::run(Scene& scene, GroupTable& table, Budget& budget) {
  BITFLOCK_BEGIN(resume_);
  scene_ = &scene;
  table_ = &table;
  lead_spread_ = doubts_[0] = doubts_[1] = 0;
  kernels::fill(table.spare(), 0, (scene.groups + 2) * scene.groups);
  for (channel_ = 0; channel_ < scene.size(); ++channel_) BITFLOCK_SPEND(measure(channel_));
  BITFLOCK_SPEND(2 * kernels::pass_cost(scene.size()));
  fit_prior();
  for (channel_ = 0; channel_ < scene.size(); ++channel_) {
    BITFLOCK_SPEND(1200);
    if (scene.assigned(channel_) && !unrelated(channel_)) add_doubt(channel_);
  }
  BITFLOCK_SPEND(40 * scene.groups * scene.groups);
  count_groups();
  scene.result.doubt = std::min(1.0F, kCaution * total_doubt());
  BITFLOCK_END;
}

// What is left of the row's variance once the groups explain what they can: per sample, or per entry of a graph.
float Margins::entry_variance(const Row& row, float samples) const {
  float explained = 0;
  for (std::uint32_t group = 0; group < scene_->groups; ++group) {
    if (!table_->usable(group)) continue;
    const float signal = square(table_->affinity(group));
    explained = samples != 0 ? std::max(explained, signal / covariance(group, group, true))
                             : explained + signal * table_->others(group);
  }
  // A perfect fit to little data is luck: the floors are two samples' worth, or two entries'.
  if (samples != 0) return (std::max(1 - explained, 0.0F) + 2 / samples) / samples;
  const float nodes = static_cast<float>(scene_->result.assigned),
              all = kernels::dot(row.values, row.values, row.count);
  return (std::max(all - explained, 0.0F) + 2 * all / nodes) / nodes;
}

// Of a channel's affinities with two groups, over entry_variance(). In a stream it is that of the groups' means.
float Margins::covariance(std::uint32_t first, std::uint32_t second, bool stream) const {
  const float shared = stream ? table_->mean(first, second) : 0;
  return first != second ? shared : std::max(shared + (1 - shared) / table_->others(first), 1e-9F);
}

std::uint32_t Margins::measure(std::uint32_t channel) {
  margins()[channel] = leads()[channel] = 0;
  strengths()[channel] = uprights()[channel] = kVeryClear;
  const std::uint32_t own = scene_->labels[channel];
  if (own >= kMaxGroups || !table_->usable(own)) return 30;
  const Row row = table_->focus(channel);
  const float samples = scene_->source->effective_samples(channel), noise = entry_variance(row, samples);
  const bool stream = samples != 0;
  // Only links to a planted dense group tell anything.
  const auto weight = [&](std::uint32_t group) {
    return scene_->config.model == Model::dense_subgraph ? static_cast<float>(group) : table_->weight(group);
  };
  const float own_weight = weight(own), score = own_weight * table_->affinity(own);
  const float own_variance = square(own_weight) * covariance(own, own, stream);

  float margin = 0, lead = 0, lead_noise = 0;
  for (std::uint32_t other = 0; other < scene_->groups; ++other) {
    if (other == own || !table_->usable(other)) continue;
    const float other_weight = weight(other), across = table_->mean(own, other);
    float gap = score - other_weight * table_->affinity(other);
    if (scene_->named_model()) {
      // Measured from midway between what a member of each group would show.
      gap -= 0.5F *
             (own_weight * (table_->mean(own, own) + across) - other_weight * (table_->mean(other, other) + across));
    }
    const float apart = own_variance + square(other_weight) * covariance(other, other, stream);
    const float together = 2 * own_weight * other_weight * covariance(own, other, stream);
    const float variance = std::max(noise * (apart - together), 1e-30F);
    float z = std::clamp(gap / square_root(variance), -1e6F, 1e6F);
    if (stream && !scene_->named_model()) {
      // The margin against being an inverted member of the other group. Between opposed groups it says nothing.
      const float upright = (2 * score - gap) / square_root(std::max(noise * (apart + together), 1e-30F));
      if (scene_->signs != nullptr) z = std::min(z, upright);
      uprights()[channel] = std::min(uprights()[channel], upright - 8 * std::min(together / apart, 0.0F));
    }
    separation(own, other) += z;
    if (lead_noise == 0 || z < margin) {
      margin = z;
      lead = gap;
      lead_noise = variance;
    }
  }
  margins()[channel] = margin;
  if (stream && !scene_->named_model()) {
    strengths()[channel] = score / square_root(noise * own_variance);
    leads()[channel] = score > 0 ? lead / score : 0;
    lead_fit(own)[0] += lead * score;
    lead_fit(own)[1] += score * score;
    // Among few channels, spread that looks like noise may be real.
    lead_spread_ += lead * lead - lead_noise * std::max(1 - 8 / static_cast<float>(scene_->result.assigned), 0.0F);
  }
  return row_cost(row) + 900 + 400 * scene_->groups;
}

// Measured margins are the true ones plus noise of variance 1.
void Margins::fit_prior() {
  const auto channels = static_cast<float>(scene_->result.assigned);
  typical_ = kernels::sum(margins(), scene_->size()) / channels;
  const float variance = kernels::dot(margins(), margins(), scene_->size()) / channels - square(typical_);
  spread_ = std::max(variance - 1, 0.0F) + 2 / channels + 1e-4F * square(typical_);
  float scores = 1e-30F;
  for (std::uint32_t group = 0; group < scene_->groups; ++group) {
    lead_spread_ -= square(lead_fit(group)[0]) / (lead_fit(group)[1] + 1e-30F);
    scores += lead_fit(group)[1];
  }
  lead_spread_ /= scores;
}

bool Margins::unrelated(std::uint32_t channel) const {
  return typical_ > kVeryClear && strengths()[channel] < kFaint && !inverted(channel);
}

// The posterior odds that a channel with this margin belongs elsewhere. Its true margin is drawn from a normal law cut
// at 0, or for the odd channel from a flat one. Such odds stay valid however often they are looked at.
float Margins::odds(float margin) const {
  const float deviation = square_root(1 + spread_), cut = square_root(spread_) * deviation;
  const auto likelihood = [&](float z) {
    return normal_density((z - typical_) / deviation) / deviation * normal_tail(-(typical_ + z * spread_) / cut);
  };
  const float odd = (scene_->named_model() ? 1e-3F : 1) * kOddChannel /
                    (static_cast<float>(scene_->result.assigned) * std::max(typical_, 1.0F));
  // Once the others are clear, the odd channel may also belong to no group at all.
  const float groupless = std::clamp(2 * (typical_ - 5), 0.0F, 6.0F) * normal_density(margin);
  return (likelihood(-margin) + odd * (normal_tail(margin) + groupless)) /
         (likelihood(margin) + odd * normal_tail(-margin) + 1e-30F);
}

void Margins::add_doubt(std::uint32_t channel) {
  const std::uint32_t own = scene_->labels[channel];
  const float margin = margins()[channel];
  if (scene_->named_model()) {
    doubts_[own] += odds(margin);
    // Only a wrong size forces a channel so far against its margin.
    if (margin < -3) doubts_[0] = doubts_[1] = 1;
    return;
  }
  const float against = odds(margin);
  doubts_[0] += against / (1 + against) + normal_tail(uprights()[channel] + 3);
  // A channel that barely follows its own group may belong to one that has not been found.
  doubts_[0] += kHiddenGroup * normal_tail(strengths()[channel]);
  // Where a group's members truly differ, as under a common signal of unequal gains, the border between groups is
  // only as sure as their mean. No number of samples mends that.
  if (lead_spread_ < 1e-20F) return;
  // That mean's error follows Student's law, here in its normal approximation.
  const float freedom = std::max(static_cast<float>(scene_->result.assigned - scene_->groups), 1.0F);
  const float ratio = square(std::max(leads()[channel], 0.0F)) * (table_->size(own) - 1) / lead_spread_;
  doubts_[0] += normal_tail(square_root(freedom * logarithm(1 + std::min(ratio, 1e9F) / freedom)));
}

float Margins::total_doubt() const {
  if (!scene_->named_model()) return doubts_[0];
  // Fixed sizes allow only swaps. With an odd number of channels in halves, the larger may also lose one.
  const bool uneven =
      scene_->config.size == 0 && scene_->config.model != Model::dense_subgraph && scene_->size() % 2 != 0;
  return doubts_[0] * doubts_[1] + (uneven ? doubts_[table_->size(1) > table_->size(0) ? 1 : 0] : 0);
}

// A group is supported if it stands apart from every group before it.
void Margins::count_groups() {
  Result& result = scene_->result;
  result.groups = result.supported_groups = 0;
  for (std::uint32_t group = 0; group < scene_->groups; ++group) {
    if (table_->size(group) != 0) ++result.groups;
    bool apart = table_->usable(group);
    for (std::uint32_t other = 0; apart && other < group; ++other) {
      const float one = table_->size(group), two = table_->size(other);
      const float margin = (separation(group, other) + separation(other, group)) / (one + two);
      apart = !table_->usable(other) || margin > kNoiseMargin + 1 / square_root(std::min(one, two));
    }
    if (apart) ++result.supported_groups;
  }
}

}  // namespace bitflock::detail
