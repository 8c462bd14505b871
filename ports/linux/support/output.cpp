#include "support/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "support/error.hpp"
#include "support/text.hpp"

namespace bitflock::cli {
namespace {

mode_t new_file_mode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

// Makes a rename outlast a power cut. The file is whole either way, so a failure here is no error.
void sync_directory_of(const std::filesystem::path& file) {
  const int directory = open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) return;
  fsync(directory);
  close(directory);
}

}  // namespace

Output::Output(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (path == "-") {
    file_ = stdout;
  } else if (exists && !S_ISREG(existing.st_mode)) {
    file_ = std::fopen(path.c_str(), "wbe");
  } else if (!exists || access(path.c_str(), W_OK) == 0) {
    const std::filesystem::path target = place_of(path);
    target_ = target;
    temporary_ = target.parent_path() / ".bitflock-XXXXXX";
    const int descriptor = mkostemp(temporary_.data(), O_CLOEXEC);
    if (descriptor < 0) fail();
    fchmod(descriptor, exists ? existing.st_mode & 0777 : new_file_mode());
    file_ = fdopen(descriptor, "wb");
  }
  if (file_ == nullptr) fail();
}

Output::~Output() {
  if (file_ != stdout) std::fclose(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::write(const void* bytes, std::size_t count) {
  if (count != 0 && fwrite_unlocked(bytes, 1, count, file_) != count) fail();
}

void Output::flush() {
  if (std::fflush(file_) != 0) fail();
}

void Output::commit() {
  flush();
  if (temporary_.empty()) return;
  if (fsync(fileno(file_)) != 0 || std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
  sync_directory_of(target_);
}

void Output::fail() const {
  if (errno == EPIPE && file_ == stdout) throw ClosedPipe();
  throw OutputError("cannot write {}: {}", name_, std::strerror(errno));
}

std::string place_of(const std::string& path) {
  if (path.empty() || path == "-") return path;
  std::error_code nameless;  // As the pipe behind /dev/stdin is.
  const std::filesystem::path place = std::filesystem::weakly_canonical(std::filesystem::absolute(path), nameless);
  return nameless ? path : place.string();
}

void check_output_path(const std::string& path, std::initializer_list<std::string> others) {
  for (const std::string& other : others) {
    if (place_of(other) != place_of(path)) continue;
    throw UsageError("{} is given for two purposes; each output needs a file apart from the inputs and other outputs",
                     path == "-" ? "standard output" : path);
  }
  // Merely opening a named pipe would end its reader.
  std::error_code unknown;
  if (!std::filesystem::is_fifo(path, unknown)) const Output trial(path);
}

void tell(std::string_view line) { std::fputs((printable(line) + '\n').c_str(), stderr); }

}  // namespace bitflock::cli
