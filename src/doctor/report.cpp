#include "doctor/report.hpp"

#include <fmt/format.h>

#include "doctor/findings.hpp"

namespace glferry::doctor {
namespace {

std::string describe(const Renderer& renderer, const CudaFacts& cuda) {
  if (!renderer.error.empty()) return renderer.error;
  const CudaGpu* gpu = gpu_of(renderer, cuda);
  return fmt::format("{}, GL {}; {}", renderer.name, renderer.version,
                     gpu != nullptr ? fmt::format("this is CUDA device {}", gpu->ordinal) : "not a CUDA device");
}

std::string describe(const Trial& trial) {
  if (!trial.error.empty()) return "no: " + trial.error;
  return fmt::format("works: {:.1f} GB/s, {:.0f} us for a frame of 8 MiB", trial.gigabytes_per_second,
                     trial.microseconds_a_frame);
}

}  // namespace

std::string report_as_text(const Facts& facts) {
  std::string text = "CUDA devices\n";
  for (const CudaGpu& gpu : facts.cuda.gpus) text += fmt::format("  {}: {} ({})\n", gpu.ordinal, gpu.name, gpu.uuid);
  if (facts.cuda.gpus.empty()) text += fmt::format("  none: {}\n", facts.cuda.error);

  text += "\nGL renderers\n";
  for (const Renderer& renderer : facts.renderers)
    text += fmt::format("  {}: {}\n", renderer.source, describe(renderer, facts.cuda));
  if (facts.renderers.empty()) text += "  none\n";

  text += "\nTransports\n";
  for (const Trial& trial : facts.trials) text += fmt::format("  {:<12}{}\n", trial.transport, describe(trial));

  for (const Finding& finding : diagnose(facts))
    text += fmt::format("\n{}\n  {}\n  {}\n", finding.name, finding.cause, finding.fix);

  const Trial* best = best_trial(facts);
  if (best == nullptr) return text + "\nNo transport works on this machine.\n";
  return text + fmt::format("\nglferry works here: {} and {}, on the {} transport.\n", best->device, best->renderer,
                            best->transport);
}

std::string report_as_json(const Facts& facts) {
  using nlohmann::json;
  const Trial* best = best_trial(facts);
  const json report{{"device", best != nullptr ? json(best->device) : json()},
                    {"transport", best != nullptr ? json(best->transport) : json()},
                    {"findings", diagnose(facts)},
                    {"facts", facts}};
  return report.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace glferry::doctor
