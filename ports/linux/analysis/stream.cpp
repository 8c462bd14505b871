#include "analysis/stream.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <filesystem>

#include "analysis/packing.hpp"
#include "bitflock/counts.hpp"
#include "bitflock/moments.hpp"
#include "support/output.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

void Stream::start(Names names) { join_names(std::move(names)); }

// Numbered channels, as firmware and packed bits have, take the other side's names.
void Stream::join_names(Names names) {
  Names& known = labels_.names;
  if (names.empty()) throw Error("there are no channels left to read");
  if (known.empty()) {
    known = std::move(names);
    config_.channels = static_cast<std::uint32_t>(known.size());
    bits_.resize(sample_bytes(config_.channels));
    return;
  }
  if (names.size() != known.size()) {
    throw Error("the channels do not match: {} here, but {} before", names.size(), known.size());
  }
  const Names numbers = numbered_names(known.size());
  if (known == numbers) known = names;
  const auto [here, before] = std::mismatch(names.begin(), names.end(), known.begin());
  if (here == names.end() || names == numbers) return;
  throw Error("the channels do not match: number {} is {} here, but {} before", here - names.begin() + 1,
              in_quotes(*here), in_quotes(*before));
}

// Counts hold no levels, so they go with anything. Moments of 0/1 and of -1/+1 are in different units.
void Stream::join_levels(Levels levels, bool counts) {
  Levels& known = labels_.levels;
  const bool clash = (known == Levels::zero_one && levels == Levels::plus_minus) ||
                     (known == Levels::plus_minus && levels == Levels::zero_one);
  if (clash && !counts && config_.input == Input::real) {
    throw Error(
        "the channels do not match: off is written 0 on one side and -1 on the other; --on 1 --off=-1 makes it 0");
  }
  if (known == Levels::unknown || levels == Levels::real || (clash && !counts)) known = levels;
}

Detector& Stream::detector() {
  if (detector_ == nullptr) throw Error("there are no samples");
  return *detector_;
}

void Stream::keep_moments() {
  if (detector_ != nullptr && config_.input == Input::real) return;
  config_.input = Input::real;
  auto moments = std::make_unique<OwnedDetector>(config_);
  if (detector_ != nullptr) {
    check(moments->moments()->absorb(*detector_->counts(), low(), 1));
    check(copy_tracking(*detector_, *moments));
  }
  detector_ = std::move(moments);
}

bool Stream::poll() {
  Status status = Status::in_progress;
  while (status == Status::in_progress) status = detector().poll(Budget::kUnlimited);
  if (status != Status::idle) check(status);
  return status == Status::ok;
}

void Stream::set_checkpoints(std::uint64_t first, std::function<std::uint64_t()> visit) {
  until_checkpoint_ = first;
  checkpoint_ = std::move(visit);
}

void Stream::apply_switches() {
  if (!off_) return;
  const Names off = std::move(*off_);
  off_.reset();
  for (std::uint32_t channel = 0; channel < config_.channels; ++channel) check(detector_->switch_on(channel));
  for (const std::string& name : off) {
    const auto found = std::find(names().begin(), names().end(), name);
    if (found == names().end()) throw UsageError("--switch-off names {}, which is not a channel", in_quotes(name));
    check(detector_->switch_off(static_cast<std::uint32_t>(found - names().begin())));
  }
}

void Stream::advance(std::uint64_t samples) {
  if (off_) apply_switches();
  samples_ += samples;
  until_checkpoint_ -= samples;
  if (until_checkpoint_ == 0) until_checkpoint_ = checkpoint_();
}

void Stream::push_bits(const std::uint8_t* samples, std::size_t count) {
  while (count != 0) {
    if (detector_ == nullptr) detector_ = std::make_unique<OwnedDetector>(config_);
    if (config_.input == Input::real) join_levels(Levels::plus_minus, true);
    const bool as_values = config_.input == Input::real && low() == 0;
    const std::size_t some =
        as_values ? 1 : static_cast<std::size_t>(std::min<std::uint64_t>(count, until_checkpoint_));
    if (as_values) {
      unpacked_.resize(config_.channels);
      for (std::size_t i = 0; i < unpacked_.size(); ++i) unpacked_[i] = sample_bit(samples, i) ? 1 : 0;
      check(detector_->moments()->push_values(unpacked_.data(), 1));
    } else {
      check(detector_->push(samples, some));
    }
    samples += some * bits_.size();
    count -= some;
    advance(some);
  }
}

// The first row with a value other than 1 tells how this input writes off, which a resumed state may have had
// otherwise.
void Stream::learn_levels(const double* values) {
  const double* end = values + config_.channels;
  const double* other = std::find_if(values, end, [](double value) { return !std::isnan(value) && value != 1; });
  if (other == end) return;
  input_levels_known_ = true;
  const bool binary = (*other == 0 || *other == -1) && std::all_of(other, end, [other](double value) {
                        return std::isnan(value) || value == 1 || value == *other;
                      });
  // The Ising model's moments are not centred, so its values must be spins.
  to_spins_ = binary && *other == 0 && config_.model == Model::ising;
  if (binary) join_levels(*other == 0 && !to_spins_ ? Levels::zero_one : Levels::plus_minus, false);
}

void Stream::push_values(const double* values) {
  const std::size_t channels = config_.channels;
  const Levels& levels = labels_.levels;
  if (!input_levels_known_) learn_levels(values);
  if (to_spins_) {
    unpacked_.resize(channels);
    std::transform(values, values + channels, unpacked_.begin(), [](double value) { return 2 * value - 1; });
    values = unpacked_.data();
  }
  const bool counting = levels != Levels::real && config_.input == Input::binary;
  if (counting && pack_on_off(values, channels, low(), bits_.data())) {
    if (detector_ == nullptr) detector_ = std::make_unique<OwnedDetector>(config_);
    check(detector_->push(bits_.data()));
  } else {
    const Presence presence = pack_presence(values, channels, bits_.data());
    if (presence == Presence::none) return;
    keep_moments();
    if (levels != Levels::real && !is_on_off_or_missing(values, channels, low())) note_first_real(values);
    check(detector_->moments()->push_values(values, 1, presence == Presence::some ? bits_.data() : nullptr));
  }
  advance(1);
}

// One stray number in a binary log is more likely a fault than a reading.
void Stream::note_first_real(const double* values) {
  const double off = low();
  labels_.levels = Levels::real;
  if (samples_ == 0) return;
  const double* stray = std::find_if(values, values + config_.channels,
                                     [off](double value) { return !std::isnan(value) && value != 1 && value != off; });
  notes_.push_back(fmt::format("values are on or off until sample {}, where {} is {}; read them all as numbers",
                               with_commas(samples_ + 1), in_quotes(names()[static_cast<std::size_t>(stray - values)]),
                               *stray));
}

void Stream::add(const SnapshotFile& snapshot) {
  const SnapshotInfo& info = snapshot.info();
  const bool counts = info.kind == SnapshotKind::counts;
  const bool first = detector_ == nullptr;
  if (first && config_.half_life == 0) config_.half_life = info.settings.half_life;
  if (first && config_.detrend == 0) config_.detrend = info.settings.detrend;
  if (first && info.settings.keep_wild) config_.keep_wild = true;
  if (config_.half_life != info.settings.half_life || config_.detrend != info.settings.detrend) {
    throw Error("the snapshot was made with --half-life {} and --detrend {}, not {} and {} (0 is none)",
                info.settings.half_life, info.settings.detrend, config_.half_life, config_.detrend);
  }
  join_names(snapshot.labels().names);
  Levels levels = snapshot.labels().levels;
  if (config_.model == Model::ising && levels == Levels::zero_one) {
    if (!counts) throw Error("the snapshot holds moments of 0 and 1, not of spins; save it with --model ising");
    levels = Levels::plus_minus;
  }
  // Counts so far are absorbed at their own levels if the newcomer has real values, and at its levels otherwise.
  if (levels == Levels::real) keep_moments();
  join_levels(levels, counts);
  if (!counts || config_.input == Input::real) keep_moments();
  if (detector_ == nullptr) detector_ = std::make_unique<OwnedDetector>(config_);

  if (!counts || config_.input == Input::binary) {
    check(first ? load_snapshot(*detector_, snapshot.reader()) : merge_snapshot(*detector_, snapshot.reader()));
  } else {
    Config plain;
    plain.channels = config_.channels;
    plain.half_life = config_.half_life;
    OwnedDetector loaded(plain);
    check(load_snapshot(loaded, snapshot.reader()));
    const bool own_levels = labels_.levels == Levels::real && levels == Levels::zero_one;
    check(detector_->moments()->absorb(*loaded.counts(), own_levels ? 0 : low(), 1));
  }
  samples_ += info.samples;
}

void Stream::save(const std::string& path) {
  Detector& state = detector();
  struct Target {
    Output output;
    std::exception_ptr failure;  // The library is built without exceptions, so none may pass through it.
  } target{Output(path), nullptr};
  const auto write = [](void* context, std::uint64_t /*offset*/, const void* data, std::size_t bytes) {
    Target& to = *static_cast<Target*>(context);
    try {
      to.output.write(data, bytes);
    } catch (...) {
      to.failure = std::current_exception();
    }
    return to.failure == nullptr;
  };
  const std::string labels = labels_.encode();
  const Attachment attachment{labels.data(), static_cast<std::uint32_t>(labels.size())};
  const Status status = save_snapshot(state, {write, &target}, attachment);
  if (target.failure != nullptr) std::rethrow_exception(target.failure);
  check(status);
  target.output.commit();
}

void add_snapshot_file(Stream& stream, const std::string& path) {
  in_file(path, [&] {
    Source source(path);
    stream.add(SnapshotFile(source));
  });
}

void check_snapshot_path(const std::string& path) {
  std::error_code unknown;
  if (path != "-" && std::filesystem::is_regular_file(path, unknown)) {
    in_file(path, [&] {
      Source source(path);
      const std::string_view start = source.peek(kSnapshotUnit);
      if (!start.empty() && !begins_as_snapshot(start)) throw Error("it is not a snapshot, so it is not overwritten");
    });
  }
  check_output_path(path);
}

}  // namespace bitflock::cli
