#pragma once

#include <cstdint>

namespace bitflock {

inline constexpr std::uint32_t kMaxGroups = 32;
inline constexpr std::uint32_t kMaxNodes = 1U << 24;
inline constexpr std::uint32_t kMaxSdpChannels = 16384;  // For Method::sdp, whose proof takes channels^3 / 6 steps.

enum class Input : std::uint8_t {
  binary,  // Packed bits, none missing: exact integer counts.
  real,    // Real values, or bits of which some are missing, or detrending.
  graph,   // A symmetric matrix that the caller owns.
};

enum class Method : std::uint8_t {
  spectral,
  sdp,
  exact,  // Maximum likelihood by enumeration: a named model, and at most 24 channels.
};

enum class Model : std::uint8_t {
  general,         // Groups of any sizes, channels of any rates.
  ising,           // Two groups of known sizes in a stream of +-1 spins.
  sbm,             // Two groups of known sizes in a binary or Gaussian block model.
  dense_subgraph,  // One dense group of known size, which becomes group 1.
};

// Everything that decides a Detector's memory and behaviour. The leading members suit an aggregate initialiser:
// `constexpr Config config{64}` is 64 binary channels in two groups.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): programs initialise the members in this order.
struct Config {
  std::uint32_t channels = 0;  // Or nodes.
  std::uint32_t groups = 2;    // With auto_groups, the most that may be found.
  Input input = Input::binary;
  Method method = Method::spectral;
  Model model = Model::general;
  bool auto_groups = false;
  bool ignore_polarity = false;  // A channel and its inverse belong together.
  bool refine = true;            // False keeps the split as the solver rounded it.
  // Solves on a float copy of the correlations: 4 bytes x channels^2 more, faster, and samples may keep arriving.
  bool copy = false;
  std::uint32_t size = 0;       // Of one group, in a named model; 0 for half.
  std::uint32_t half_life = 0;  // See StreamSettings for these three.
  std::uint32_t detrend = 0;
  std::uint32_t batch = 0;
  std::uint32_t rank = 8;    // The most that the SDP may grow to.
  float confidence = 0.99F;  // Of `settled`; from 0.5 to 0.999999.
  std::uint32_t seed = 1;
  bool keep_wild = false;  // See StreamSettings.
  // Samples arrive as interleaved int16 frames, and in no other form. Input::real keeps their values. Input::binary
  // turns each into a bit against its channel's running level, which averages over `detrend` frames if that is set.
  bool frames = false;
  // Watches each channel of a stream for faults, and lets channels be switched off. It takes 72 bytes a channel.
  bool health = false;
  std::uint16_t pace = 0;  // The fewest samples between two results of poll(); 0 picks what the target can afford.
};

namespace detail {
constexpr bool has_levels(const Config& config) { return config.frames && config.input == Input::binary; }
}  // namespace detail

}  // namespace bitflock
