#include "core/compile/program.hpp"

#include "core/compile/binary_file.hpp"
#include "core/compile/includes.hpp"
#include "core/compile/translation.hpp"
#include "core/file.hpp"
#include "core/process.hpp"
#include "core/thread_pool.hpp"

#include <algorithm>

namespace ga {
namespace {

/// NVRTC has locks of its own, and gains nothing from more threads than this.
struct BuildThreads : ThreadPool {
  BuildThreads() : ThreadPool(6) {
    before_exit([] { immortal<BuildThreads>().wait_for_running(); });
  }
};

std::string without_spaces(std::string_view name) {
  std::string plain(name);
  std::erase(plain, ' ');
  return plain;
}

const Signature *find_kernel(const Binary &binary, std::string_view name) {
  const std::string wanted = without_spaces(name);
  const Signature *found = nullptr;
  for (const Signature &kernel : binary.kernels) {
    if (kernel.symbol == name) return &kernel;
    if (without_spaces(kernel.name) != wanted) continue;
    if (found && found->symbol != kernel.symbol)
      fail(GA_VALUE_ERROR,
           "the kernel {} is overloaded; ask for one by its symbol, such as {} or {}", name,
           found->symbol, kernel.symbol);
    found = &kernel;
  }
  return found;
}

[[noreturn]] void fail_without_kernel(const Binary &binary, std::string_view name,
                                      std::string_view why = "") {
  std::string known;
  for (const Signature &kernel : binary.kernels) known += (known.empty() ? "" : ", ") + kernel.name;
  fail(GA_VALUE_ERROR, "the program has no kernel \"{}\"{}; it has: {}", name, why,
       known.empty() ? "none" : known);
}

Ref<Module> load_module(Context &context, std::string bytes) {
  if (!is_binary_file(bytes)) return make_ref<Module>(context, std::move(bytes));
  auto binary = std::make_shared<const Binary>(decode_binary(bytes, "it"));
  if (binary->architecture == translation_architecture &&
      context.backend().language == GA_USE_OPENCL) {
    Ref<Module> module;
    build_translation(Target::of(context), *binary, false, DiskCache(context.options().cache_path),
                      [&](const auto &built) { module = make_ref<Module>(context, built); });
    return module;
  }
  if (binary->backend != context.device().plugin().name())
    fail(GA_VALUE_ERROR, "it was built for another device, {} of the {} backend, and this is {}",
         binary->architecture, binary->backend, context.device().id());
  return make_ref<Module>(context, std::move(binary));
}

} // namespace

Program::Program(Target target, Source source, int flags)
    : target_(std::move(target)), source_(std::move(source)) {
  if (const int unknown = flags & ~(GA_PROGRAM_DEBUG | GA_PROGRAM_OWN_STREAM))
    fail(GA_VALUE_ERROR, "unknown program flags {:#x}", unknown);
  if (target_.context) target_.context->check_alive();
  if (!source_.instances.empty() && !has_templates(target_, source_))
    fail(GA_DEVSUP_ERROR, "the {} backend has no templates, so it cannot instantiate {}",
         target_.plugin->name(), source_.instances[0]);
  source_.checks |= target_.context ? target_.context->options().checks : environment_checks();
  disk_.emplace(target_.context ? target_.context->options().cache_path : std::nullopt);
  if (flags & GA_PROGRAM_OWN_STREAM) own_stream_ = &add_stream(0);
}

Ref<Program> Program::load(Context &context, const std::string &path, int flags) {
  auto program = make_ref<Program>(Target::of(context), Source{}, flags);
  std::string bytes = read_file(path, max_binary_size);
  try {
    program->adopt(load_module(context, std::move(bytes)));
  } catch (const Error &error) {
    fail(error.code(), "cannot load {}: {}", path, error.what());
  }
  return program;
}

Ref<Program> Program::load(Context &context, std::span<const std::string_view> images, int flags) {
  auto program = make_ref<Program>(Target::of(context), Source{}, flags);
  if (images.empty()) fail(GA_VALUE_ERROR, "the list of images is empty");
  std::string reasons;
  for (size_t index = 0; index < images.size(); ++index) try {
      if (images[index].size() > max_binary_size)
        fail(GA_XLARGE_ERROR, "image {} is larger than the limit of {} bytes", index,
             max_binary_size);
      program->adopt(load_module(context, std::string(images[index])));
      return program;
    } catch (const Error &error) {
      if (error.code() != GA_VALUE_ERROR) throw;
      reasons += formatted("\n  image {}: {}", index, error.what());
    }
  fail(GA_VALUE_ERROR, "the program has no image that suits {}{}", context.device().id(), reasons);
}

void Program::adopt(Ref<Module> loaded) {
  module_ = std::move(loaded);
  binary_ = module_->binary();
  disk_.reset();
  state_ = State::ended;
}

void Program::start() {
  read_users_files(source_);
  immortal<BuildThreads>().post([self = Ref(this)] { self->run(); });
}

void Program::run() noexcept {
  std::unique_lock lock(mutex_);
  if (state_ != State::waiting) return;
  state_ = State::building;
  lock.unlock();
  try {
    binary_ = build(target_, source_, *disk_, [this](const auto &binary) {
      module_ = make_ref<Module>(*target_.context, binary);
    });
  } catch (const CompileError &error) {
    failure_ = std::current_exception();
    succeeds([&] { failed_log_ = error.log(); });
  } catch (const std::exception &error) {
    failure_ = std::current_exception();
    succeeds([&] { failed_log_ = error.what(); });
  }
  lock.lock();
  state_ = State::ended;
  auto callbacks = std::move(callbacks_);
  lock.unlock();
  ended_.notify_all();
  begin_watches(std::move(callbacks));
}

void Program::wait() {
  run();
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [this] { return state_ == State::ended; });
}

bool Program::poll(double timeout) {
  constexpr double year = 365 * 86400;
  if (is_exiting) run();
  std::unique_lock lock(mutex_);
  if (!ended_.wait_for(lock, std::chrono::duration<double>(std::min(timeout, year)),
                       [this] { return state_ == State::ended; }))
    return false;
  if (failure_) std::rethrow_exception(failure_);
  return true;
}

const Binary &Program::binary() {
  wait();
  if (failure_) std::rethrow_exception(failure_);
  if (target_.context) target_.context->check_alive();
  return *binary_;
}

void Program::notify(gpucallback callback, void *user) {
  auto watch = prepare_watch(
      {[self = Ref(this)] { return self->poll(0); }, [=](int status) { callback(user, status); }});
  const std::lock_guard lock(mutex_);
  if (state_ == State::ended)
    begin_watches(std::move(watch));
  else
    callbacks_.splice(callbacks_.end(), watch);
}

const std::string &Program::log() {
  wait();
  return failure_ ? failed_log_ : binary_->log;
}

void Program::save(const std::string &path) { write_file(path, encode_binary(binary()), 0666); }

const std::string &Program::translation() {
  if (binary().architecture != translation_architecture)
    fail(GA_VALUE_ERROR, "only a program that was built for the target \"{}\" has a translation",
         translation_architecture);
  return binary_->image;
}

Context &Program::context() const {
  if (!target_.context)
    fail(GA_INVALID_ERROR,
         "the program was built for the target {}, with no context; save it, and load it in one",
         target_.info->architecture);
  target_.context->check_alive();
  return *target_.context;
}

const Signature &Program::signature(size_t index) {
  const auto &kernels = binary().kernels;
  if (index >= kernels.size())
    fail(GA_VALUE_ERROR, "kernel {} is out of range: the program has {}", index, kernels.size());
  return kernels[index];
}

void Program::check_usable(const Signature &signature) const {
  if (!signature.problem.empty())
    fail(GA_UNSUPPORTED_ERROR, "{}: {}", signature.name, signature.problem);
  if (!source_.checks || signature.checks != GA_CHECKS_NONE) return;
  if (!disk_)
    fail(GA_DEVSUP_ERROR,
         "{} cannot be checked, as it was loaded from a file that was built without checks; build "
         "it from its source",
         signature.name);
  fail(GA_DEVSUP_ERROR, "{} cannot be checked, as the {} backend has no checks for it",
       signature.name, target_.plugin->name());
}

Ref<Program> Program::checked_twin() const {
  if (!disk_) return {};
  Source source = source_;
  source.checks = true;
  return make_ref<Program>(target_, std::move(source));
}

Entry Program::entry(const Signature &signature) {
  context();
  check_usable(signature);
  return {module_, &module_->function(signature)};
}

Entry Program::entry(std::string_view name) {
  if (const Signature *found = find_kernel(binary(), name)) return entry(*found);
  const bool is_cpp = (context().backend().flags & GA_BACKEND_TEMPLATES) || binary_->is_translated;
  if (!is_cpp || !disk_ || name.find('<') == std::string_view::npos)
    fail_without_kernel(*binary_, name);
  check_kernel_name(name);
  return instantiate(std::string(name));
}

Entry Program::instantiate(const std::string &name) {
  std::unique_lock lock(mutex_);
  if (const auto known = instances_.find(name); known != instances_.end()) return known->second;
  lock.unlock();
  Source source = source_;
  source.instances = {name};
  source.is_late_instance = true;
  std::shared_ptr<const Binary> built;
  Ref<Module> module;
  try {
    built = build(target_, source, *disk_,
                  [&](const auto &binary) { module = make_ref<Module>(context(), binary); });
  } catch (const CompileError &error) {
    throw CompileError(error.code(), formatted("cannot instantiate {}: {}", name, error.what()),
                       error.log());
  }
  const Signature *signature = find_kernel(*built, name);
  if (!signature) fail_without_kernel(*binary_, name);
  // The name may be another spelling of an instance that the program has.
  if (const Signature *same = find_kernel(*binary_, signature->symbol)) return entry(*same);
  if (!built->variables.empty())
    fail(GA_VALUE_ERROR,
         "an instance {} that is built now would have its own copy of the variable {}; name it "
         "among the program's instances",
         name, built->variables[0].name);
  check_usable(*signature);
  const Entry made{module, &module->function(*signature)};
  lock.lock();
  return instances_.try_emplace(name, made).first->second;
}

Ref<Buffer> Program::variable(std::string_view name) {
  context();
  binary();
  return module_->variable(name);
}

Stream &Program::stream() const {
  Stream &fallback = context().stream();
  return own_stream_ ? *own_stream_ : fallback;
}

Stream &Program::add_stream(int priority) {
  const auto stream = Stream::make(context(), priority);
  stream->mark_as_lent();
  const std::lock_guard lock(mutex_);
  streams_.push_back(stream);
  return *stream;
}

size_t Program::stream_count() {
  const std::lock_guard lock(mutex_);
  return streams_.size();
}

} // namespace ga
