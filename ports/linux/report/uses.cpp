#include "report/uses.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>
#include <utility>

#include "analysis/packing.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

void write_correlations(const Detector& detector, const Names& names, const std::string& path) {
  Output output(path);
  output.write("name");
  for (const std::string& name : names) output.print(",{}", csv_cell(name));
  std::vector<float> row(names.size());
  for (std::uint32_t channel = 0; channel < names.size(); ++channel) {
    check(detector.correlations(channel, row.data()));
    output.print("\n{},{:.5g}", csv_cell(names[channel]), fmt::join(row, ","));
  }
  output.write("\n");
  output.commit();
}

SignalWriter::SignalWriter(Stream& stream, const std::string& path)
    : stream_(stream),
      output_(path),
      terms_(stream.names().size()),
      unpacked_(terms_.size()),
      deviations_(terms_.size()),
      present_(sample_bytes(static_cast<std::uint32_t>(terms_.size()))) {
  if (stream.detector().result().verdict != Verdict::none) check(stream.detector().signal_terms(terms_.data()));
  std::set<std::uint32_t> groups;
  for (SignalTerm& term : terms_) {
    if (term.group != kUnassigned) groups.insert(term.group);
    centres_.push_back(std::exchange(term.centre, 0));
  }
  groups_.assign(groups.begin(), groups.end());
  if (has_signals()) output_.print("group {}\n", fmt::join(groups_, ",group "));
}

void SignalWriter::push_bits(const std::uint8_t* samples, std::size_t count) {
  for (; count != 0; --count, samples += present_.size()) {
    for (std::size_t i = 0; i < unpacked_.size(); ++i) unpacked_[i] = sample_bit(samples, i) ? 1 : stream_.low();
    push_values(unpacked_.data());
  }
}

void SignalWriter::push_values(const double* values) {
  const auto channels = static_cast<std::uint32_t>(terms_.size());
  if (pack_presence(values, channels, present_.data()) == Presence::none) return;
  std::uint32_t seen = 0;
  for (std::uint32_t i = 0; i < channels; ++i) {
    deviations_[i] = static_cast<float>(stream_.as_pushed(values[i]) - centres_[i]);
    if (terms_[i].group != kUnassigned && !std::isnan(values[i])) seen |= 1U << terms_[i].group;
  }
  float signals[kMaxGroups];
  group_signals(terms_.data(), channels, deviations_.data(), present_.data(), signals, kMaxGroups);
  for (const std::uint32_t& group : groups_) {
    if ((seen >> group & 1) != 0) output_.print("{:.4g}", signals[group]);
    output_.write(&group == &groups_.back() ? "\n" : ",");
  }
}

}  // namespace bitflock::cli
