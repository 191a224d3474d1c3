// Reads a launch's parameters.
#include <cxxabi.h>

#include <cstring>
#include <memory>

#include "intercept/cuda_work.hpp"
#include "intercept/session.hpp"

namespace glferry::check {
namespace {

struct Parameter {
  std::size_t offset = 0;
  std::size_t bytes = 0;
  bool may_be_view = true;
};

struct Kernel {
  std::string name;
  bool is_readable = false;
  bool is_typed = false;
  std::vector<Parameter> parameters;
};

struct Kernels {
  std::mutex mutex;
  std::unordered_map<void*, std::shared_ptr<const Kernel>> by_handle;
};

thread_local std::array<Word, 2> declared_pointers{};

/// Cuts `name(a, b<c, d>)` down to `name`, and returns the types.
std::vector<std::string> take_types(std::string& signature) {
  std::vector<std::string> types;
  int depth = 0;
  for (std::size_t at = signature.size(), end = at - 1; at-- > 0;) {
    const char letter = signature[at];
    if (std::strchr(")>}]", letter) != nullptr) ++depth;
    if (std::strchr("(<{[", letter) != nullptr) --depth;
    if (depth != 0 && (depth != 1 || letter != ',')) continue;
    const std::size_t start = at + (letter == ',' ? 2 : 1);
    types.insert(types.begin(), signature.substr(start, end - start));
    end = at;
    if (depth != 0) continue;
    signature.resize(at);
    break;
  }
  return types;
}

// A surface or texture object is an unsigned long long, which a size_t is not.
void name_kernel(Kernel& kernel, const char* symbol) {
  kernel.name = symbol;
  char* demangled = kernel.name.starts_with("_Z") ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr;
  if (demangled == nullptr) return;
  kernel.name = demangled;
  std::free(demangled);
  const std::vector<std::string> types =
      kernel.name.ends_with(')') ? take_types(kernel.name) : std::vector<std::string>{};
  kernel.is_typed = types.size() == kernel.parameters.size();
  for (std::size_t index = 0; kernel.is_typed && index < types.size(); ++index)
    kernel.parameters[index].may_be_view = types[index] == "unsigned long long";

  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = kernel.name.find(anonymous)) != std::string::npos;)
    kernel.name.erase(at, anonymous.size());
  if (kernel.name.starts_with("void ")) kernel.name.erase(0, 5);
  constexpr std::size_t longest = 100;
  if (kernel.name.size() > longest)
    kernel.name.replace(std::min(kernel.name.find('<'), longest), std::string::npos, "<...>");
}

// A launch takes a CUfunction or a CUkernel, and only asking tells which.
Kernel read_kernel(void* handle) {
  Kernel kernel{"with no name"};
  const char* symbol = nullptr;
  const bool is_kernel =
      driver::function_name(&symbol, handle) != CUDA_SUCCESS && driver::kernel_name(&symbol, handle) == CUDA_SUCCESS;
  const auto& read = is_kernel ? driver::kernel_parameter : driver::function_parameter;
  CUresult result = CUDA_SUCCESS;
  for (Parameter next; (result = read(handle, kernel.parameters.size(), &next.offset, &next.bytes)) == CUDA_SUCCESS;)
    kernel.parameters.push_back(next);
  kernel.is_readable = result == CUDA_ERROR_INVALID_VALUE;
  if (symbol != nullptr) name_kernel(kernel, symbol);
  return kernel;
}

std::shared_ptr<const Kernel> find_kernel(void* handle) {
  Kernels& kernels = per_process<Kernels>();
  std::unique_lock lock(kernels.mutex);
  if (const auto found = kernels.by_handle.find(handle); found != kernels.by_handle.end()) return found->second;
  lock.unlock();
  auto kernel = std::make_shared<const Kernel>(read_kernel(handle));
  lock.lock();
  return kernels.by_handle[handle] = kernel;
}

std::span<const std::byte> packed_parameters(void** extra) {
  const std::byte* data = nullptr;
  std::size_t bytes = 0;
  for (; extra != nullptr && word_of(extra[0]) != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
    if (word_of(extra[0]) == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) data = static_cast<const std::byte*>(extra[1]);
    if (word_of(extra[0]) == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) bytes = *static_cast<const std::size_t*>(extra[1]);
  }
  return {data, data != nullptr ? bytes : 0};
}

void add_parameter(Job& job, const Kernel& kernel, std::size_t index, const std::byte* data) {
  const Parameter& parameter = kernel.parameters[index];
  const bool whole = parameter.bytes == sizeof(Word);
  const int number = static_cast<int>(index) + 1;
  for (std::size_t at = 0; at + sizeof(Word) <= parameter.bytes; at += sizeof(Word)) {
    Word value = 0;
    std::memcpy(&value, data + at, sizeof(Word));
    if (value == 0) continue;
    const bool is_pointer = whole || value == declared_pointers[0] || value == declared_pointers[1];
    job.operands.push_back(
        {.form = is_pointer ? Form::address : Form::address_in_structure, .value = value, .parameter = number});
    if (whole && parameter.may_be_view)
      job.operands.push_back(
          {.form = kernel.is_typed ? Form::view : Form::untyped_view, .value = value, .parameter = number});
  }
}

}  // namespace

Job kernel_job(void* function, void** parameters, void** extra) {
  if (function == nullptr) return {Kind::launch, "with no name"};
  const std::shared_ptr<const Kernel> kernel = find_kernel(function);
  Job job{Kind::launch, kernel->name};
  if (Session::get().look([](const State& state) { return state.resources.all().empty(); })) return job;
  if (!kernel->is_readable) Session::get().count(&Counters::unread_launches);

  const std::span<const std::byte> packed = packed_parameters(extra);
  for (std::size_t index = 0; index < kernel->parameters.size(); ++index) {
    const Parameter& parameter = kernel->parameters[index];
    if (parameters != nullptr && parameters[index] != nullptr) {
      add_parameter(job, *kernel, index, static_cast<const std::byte*>(parameters[index]));
    } else if (parameter.offset + parameter.bytes <= packed.size()) {
      add_parameter(job, *kernel, index, &packed[parameter.offset]);
    }
  }
  return job;
}

void forget_kernels() {
  Kernels& kernels = per_process<Kernels>();
  const std::scoped_lock lock(kernels.mutex);
  kernels.by_handle.clear();
}

void declare_pointers(Word input, Word output) { declared_pointers = {input, output}; }

}  // namespace glferry::check
