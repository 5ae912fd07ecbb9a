// A build that runs in the background, and what it gives.
#pragma once

#include "core/compile/build.hpp"
#include "core/compile/module.hpp"
#include "core/device/notifier.hpp"

#include <condition_variable>
#include <span>

struct gpuprogram {};

namespace ga {

/// A kernel of a program, ready to be launched.
struct Entry {
  Ref<Module> module;
  Function *function;
};

class Program : public gpuprogram, public Counted<Program> {
public:
  /// The build begins with start(), or in the first thread that waits for it.
  Program(Target target, Source source, int flags = 0);
  static Ref<Program> load(Context &context, const std::string &path, int flags);
  /// The first of the images that suits the device.
  static Ref<Program> load(Context &context, std::span<const std::string_view> images, int flags);

  void start();
  /// These two, and all that needs the result, throw the error of a build that failed.
  bool poll(double timeout);
  const Binary &binary();
  void notify(gpucallback callback, void *user);
  const std::string &log();
  void save(const std::string &path);
  const std::string &translation();

  /// The same source with checks. Null for a program that was loaded.
  Ref<Program> checked_twin() const;

  const Target &target() const { return target_; }
  /// Fails for a program that was built for an architecture alone.
  Context &context() const;

  const Signature &signature(size_t index);
  Entry entry(const Signature &signature);
  /// Builds an instance of a template that the program lacks.
  Entry entry(std::string_view name);
  Ref<Buffer> variable(std::string_view name);

  /// The stream that its kernels run on.
  Stream &stream() const;
  Stream &add_stream(int priority);
  size_t stream_count();

private:
  enum class State { waiting, building, ended };

  void adopt(Ref<Module> loaded);
  void run() noexcept;
  void wait();
  void check_usable(const Signature &signature) const;
  Entry instantiate(const std::string &name);

  Target target_;
  Source source_;
  std::optional<DiskCache> disk_; ///< Empty for a program that was loaded.
  Stream *own_stream_ = nullptr;

  std::mutex mutex_;
  std::condition_variable ended_;
  State state_ = State::waiting;
  std::list<Watch> callbacks_;
  std::vector<Ref<Stream>> streams_;
  std::map<std::string, Entry> instances_;

  // These do not change once the build has ended.
  std::shared_ptr<const Binary> binary_;
  Ref<Module> module_;
  std::exception_ptr failure_;
  std::string failed_log_;
};

} // namespace ga
