#include "device.hpp"

#include <fstream>
#include <random>
#include <sstream>

namespace bench {

std::filesystem::path own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path resource(const std::string &name) {
  return own_executable().parent_path().parent_path() / "share/gpuarray-bench" / name;
}

std::string read_text(const std::filesystem::path &path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::vector<float> random_floats(size_t count) {
  std::minstd_rand engine(1);
  std::vector<float> values(count);
  for (float &value : values) value = static_cast<float>(engine() >> 7) * 0x1p-24F;
  return values;
}

Device::Device(const std::string &name)
    : context_(make<Context>(gpucontext_open, name.empty() ? nullptr : name.c_str())) {
  check(gpucontext_device(context(), &device_));
}

gpustream *Device::stream() const {
  gpustream *stream = nullptr;
  check(gpucontext_stream(context(), &stream));
  return stream;
}

void *Device::native_stream() const {
  void *native = nullptr;
  check(gpustream_native(stream(), &native));
  return native;
}

size_t Device::number(gpudevice_prop property) const {
  int64_t value = 0;
  check(gpudevice_property(device_, property, &value, nullptr));
  return static_cast<size_t>(value);
}

std::string Device::text(gpudevice_prop property) const {
  const char *value = nullptr;
  check(gpudevice_property(device_, property, nullptr, &value));
  return value;
}

Program Device::build(const std::string &file, std::vector<const char *> defines) const {
  const std::string path = resource("kernels/" + file);
  defines.push_back(nullptr);
  auto source = defaults<gpusource>();
  source.path = path.c_str();
  source.defines = defines.data();
  auto program = make<Program>(gpuprogram_build, context(), &source);
  check(gpuprogram_wait(program.get()));
  return program;
}

} // namespace bench
