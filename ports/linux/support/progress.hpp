#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace bitflock::cli {

// A bar on standard error. It shows only on a terminal, once the work has taken half a second, and erases itself.
class Progress {
 public:
  // With a total of 0, it counts instead: "reading: 12,000 samples".
  Progress(std::string label, std::uint64_t total, std::string unit = "");
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Any thread may call this.
  void update(std::uint64_t done);

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  std::string unit_;
  std::uint64_t total_;
  bool terminal_;
  bool shown_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::milliseconds(500);
  std::mutex mutex_;
};

}  // namespace bitflock::cli
