#pragma once

#include "confirm/fitted.hpp"
#include "confirm/odds.hpp"

namespace bitflock::detail {

// How one channel relates to each set, itself left out. All of it follows from its mean correlation with each.
class ChannelScores {
 public:
  static constexpr std::uint32_t kCostPerSet = 320;  // Of a Margin, for a Budget.

  // A correlation with a set beyond what the common signal gives.
  struct Excess {
    float value;
    float variance;
    float gain;   // The channel's own for the common signal, as the other sets tell it,
    float trust;  // and how far they were believed.
  };

  ChannelScores(const Fitted& fitted, std::uint32_t channel);

  // The set's channels other than this one.
  float others(std::uint32_t set) const { return set == own_ ? mates_.count : fitted_.model.set(set).size; }
  float mean(std::uint32_t set) const;
  // The channel's correlation with a group's whole signal, common part included.
  float score(std::uint32_t group) const { return weight(group) * mean(group); }

  Excess excess(std::uint32_t set) const;
  // These need others(set) > 0.
  // How clearly it follows a group beyond the common signal.
  Margin following(std::uint32_t group) const;
  // How clearly it scores better with its own group than with a rival, or with the rival's inverse if `sign` is -1.
  Margin lead(std::uint32_t rival, float sign) const;
  // Whether it also follows another set, beyond doubt and by more than `share` of what it follows its own group.
  bool also_follows(std::uint32_t rival, float share) const;
  // Its mean correlation with a set, in standard errors.
  float plain(std::uint32_t set) const { return mean(set) / square_root(unit(set) * variance(set)); }

  // The variance of its correlation with any signal of unit variance that is as slow as the set's channels.
  float unit(std::uint32_t set) const { return noise_unit_ / fitted_.model.set(set).root_samples; }

 private:
  // The other channels of its own set.
  struct Mates {
    float count, mean, within, variance;
  };

  // The mean correlation among the set's other channels,
  float within(std::uint32_t set) const { return set == own_ ? mates_.within : fitted_.model.set(set).within; }
  // and the variance of their mean.
  float variance(std::uint32_t set) const;
  float weight(std::uint32_t group) const;

  const Fitted& fitted_;
  std::uint32_t channel_, own_;
  Mates mates_;
  bool have_signals_ = true;
  float weighted_ = 0;  // The sum of its means, each times its set's weight.
  float noise_unit_;
};

}  // namespace bitflock::detail
