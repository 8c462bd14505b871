#include "input/source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "support/error.hpp"

namespace bitflock::cli {
namespace {

constexpr std::size_t kReadBytes = 1 << 17;

speed_t speed_of(std::uint32_t baud) {
  static constexpr std::pair<std::uint32_t, speed_t> kSpeeds[] = {
      {1200, B1200},       {2400, B2400},       {4800, B4800},       {9600, B9600},
      {19200, B19200},     {38400, B38400},     {57600, B57600},     {115200, B115200},
      {230400, B230400},   {460800, B460800},   {500000, B500000},   {921600, B921600},
      {1000000, B1000000}, {1500000, B1500000}, {2000000, B2000000}, {3000000, B3000000}};
  for (const auto& [rate, speed] : kSpeeds) {
    if (rate == baud) return speed;
  }
  throw UsageError("--baud {} is not a standard rate, such as 9600 or 115200", baud);
}

}  // namespace

Source::Source(const std::string& path, std::uint32_t baud) : buffer_(kPadding) {
  struct stat status {};
  if (path == "-") {
    descriptor_ = dup(STDIN_FILENO);
  } else {
    // Opening a serial device would otherwise wait for a modem's carrier.
    const bool device = stat(path.c_str(), &status) == 0 && S_ISCHR(status.st_mode);
    descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | (device ? O_NONBLOCK : 0));
  }
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) throw Error("cannot open: {}", std::strerror(errno));
  // Files under /proc claim to be empty.
  if (S_ISREG(status.st_mode) && status.st_size > 0) {
    origin_ = static_cast<std::uint64_t>(std::min(lseek(descriptor_, 0, SEEK_CUR), status.st_size));
    size_ = static_cast<std::uint64_t>(status.st_size) - origin_;
  }

  // The user's own terminal keeps its line editing and its Ctrl-C.
  if (isatty(descriptor_) != 0 && tcgetpgrp(descriptor_) < 0) {
    set_up_serial(baud);
  } else if (baud != 0) {
    throw UsageError("--baud needs a serial device");
  }
}

Source::Source(Memory memory)
    : size_(memory.bytes.size()),
      buffer_(memory.bytes.size() + kPadding),
      end_(memory.bytes.size()),
      fetched_(end_),
      ended_(true) {
  std::copy(memory.bytes.begin(), memory.bytes.end(), buffer_.begin());
}

Source::~Source() {
  if (serial_settings_) tcsetattr(descriptor_, TCSANOW, &*serial_settings_);
  if (descriptor_ >= 0) close(descriptor_);
}

void Source::set_up_serial(std::uint32_t baud) {
  termios settings{};
  if (tcgetattr(descriptor_, &settings) == 0) {
    serial_settings_ = settings;
    cfmakeraw(&settings);
    settings.c_cflag |= CLOCAL | CREAD;
    if (baud != 0) cfsetspeed(&settings, speed_of(baud));
    if (tcsetattr(descriptor_, TCSANOW, &settings) == 0) return;
  }
  throw Error("cannot set up the serial device: {}", std::strerror(errno));
}

bool Source::ready() {
  if (ended_) return true;
  if (heartbeat_) heartbeat_();
  pollfd wanted{descriptor_, POLLIN, 0};
  return poll(&wanted, 1, 100) > 0;
}

bool Source::fill() {
  if (ended_) return false;
  if (begin_ != 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  buffer_.resize(std::max(buffer_.size(), end_ + kReadBytes + kPadding));
  buffer_[end_] = 0;

  for (;;) {
    if (!ready()) continue;
    const ssize_t count = read(descriptor_, buffer_.data() + end_, kReadBytes);
    if (count > 0) {
      end_ += static_cast<std::size_t>(count);
      fetched_ += static_cast<std::size_t>(count);
      buffer_[end_] = 0;
      return true;
    }
    // An unplugged serial device reads as EIO.
    ended_ = count == 0 || (errno == EIO && is_serial());
    if (ended_) return false;
    if (errno != EINTR && errno != EAGAIN) throw Error("cannot read: {}", std::strerror(errno));
  }
}

bool Source::read_at(std::uint64_t offset, void* bytes, std::size_t count) const {
  if (descriptor_ >= 0) {
    return pread(descriptor_, bytes, count, static_cast<off_t>(origin_ + offset)) == static_cast<ssize_t>(count);
  }
  return offset <= end_ &&
         std::string_view(buffer_.data(), end_).copy(static_cast<char*>(bytes), count, offset) == count;
}

std::string_view Source::peek(std::size_t count) {
  while (end_ - begin_ < count && fill()) {
  }
  return buffered().substr(0, count);
}

}  // namespace bitflock::cli
