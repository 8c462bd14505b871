#include "support/buffer.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace bitflock::cli {

Buffer::Buffer(std::uint64_t bytes) {
  if (bytes <= usable_memory()) bytes_.reset(std::malloc(static_cast<std::size_t>(bytes)));
  if (bytes_ == nullptr) throw Error("not enough memory: this input needs {} MiB", with_commas((bytes >> 20) + 1));
}

std::uint64_t usable_memory() {
  const auto physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(getpagesize());
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::min<std::uint64_t>({physical, limit.rlim_cur, SIZE_MAX});
}

}  // namespace bitflock::cli
