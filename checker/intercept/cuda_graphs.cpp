// A graph's launch counts as the launches and copies of its nodes.
#include "intercept/cuda_work.hpp"
#include "intercept/session.hpp"

namespace glferry::check {
namespace {

struct Graph {
  /// Only the jobs that touch shared objects, by the node that they belong to.
  std::multimap<Word, Job> jobs;
  std::set<Word> nodes;
  /// It has events, host functions or semaphores, which may order it with anything.
  bool orders_itself = false;
};

struct Graphs {
  std::mutex mutex;
  std::map<Word, Graph> by_executable;
};

void add_job(Graph& graph, Word node, Job job) {
  std::vector<Operand> shared = job.operands;
  keep_shared(shared);
  if (!shared.empty()) graph.jobs.emplace(node, std::move(job));
}

// NOLINTNEXTLINE(misc-no-recursion): graphs nest.
void add_nodes(Graph& graph, CUgraph source, Word parent) {
  std::size_t count = 0;
  driver::graph_nodes(source, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count == 0 || driver::graph_nodes(source, nodes.data(), &count) != CUDA_SUCCESS) return;
  for (CUgraphNode node : nodes) {
    const Word key = parent != 0 ? parent : word_of(node);
    graph.nodes.insert(key);
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    driver::node_type(node, &type);
    CUDA_KERNEL_NODE_PARAMS kernel{};
    CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST, .dstMemoryType = CU_MEMORYTYPE_HOST};
    CUDA_MEMSET_NODE_PARAMS fill{};
    CUgraph child = nullptr;
    switch (type) {
      case CU_GRAPH_NODE_TYPE_KERNEL:
        if (driver::kernel_node(node, &kernel) == CUDA_SUCCESS) add_job(graph, key, kernel_job(kernel));
        break;
      case CU_GRAPH_NODE_TYPE_MEMCPY:
        if (driver::copy_node(node, &copy) == CUDA_SUCCESS) add_job(graph, key, copy_job(copy));
        break;
      case CU_GRAPH_NODE_TYPE_MEMSET:
        if (driver::fill_node(node, &fill) == CUDA_SUCCESS) add_job(graph, key, fill_job(fill));
        break;
      case CU_GRAPH_NODE_TYPE_GRAPH:
        if (driver::child_graph(node, &child) == CUDA_SUCCESS) add_nodes(graph, child, key);
        break;
      case CU_GRAPH_NODE_TYPE_EMPTY:
      case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      case CU_GRAPH_NODE_TYPE_MEM_FREE: break;
      default: graph.orders_itself = true;
    }
  }
}

}  // namespace

Job kernel_job(const CUDA_KERNEL_NODE_PARAMS& node) {
  return kernel_job(node.func != nullptr ? static_cast<void*>(node.func) : node.kern, node.kernelParams, node.extra);
}

Job fill_job(const CUDA_MEMSET_NODE_PARAMS& node) {
  return fill_job(node.dst, node.pitch, node.width * node.elementSize, node.height);
}

void instantiate_graph(Word executable, CUgraph source) {
  Graph graph;
  add_nodes(graph, source, 0);
  Graphs& graphs = per_process<Graphs>();
  const std::scoped_lock lock(graphs.mutex);
  graphs.by_executable[executable] = std::move(graph);
}

void set_graph_node(Word executable, Word node, std::vector<Job> jobs) {
  Graphs& graphs = per_process<Graphs>();
  const std::scoped_lock lock(graphs.mutex);
  Graph& graph = graphs.by_executable[executable];
  // After an update from another graph, there is no telling which of its nodes this was.
  if (graph.nodes.insert(node).second) graph.jobs.clear();
  graph.jobs.erase(node);
  for (Job& job : jobs) add_job(graph, node, std::move(job));
}

void destroy_graph(Word executable) {
  Graphs& graphs = per_process<Graphs>();
  const std::scoped_lock lock(graphs.mutex);
  graphs.by_executable.erase(executable);
}

void launch_graph(Call& call, Word executable, Word stream) {
  std::vector<Job> jobs;
  bool orders_itself = false;
  {
    Graphs& graphs = per_process<Graphs>();
    const std::scoped_lock lock(graphs.mutex);
    if (const auto found = graphs.by_executable.find(executable); found != graphs.by_executable.end()) {
      for (const auto& [node, job] : found->second.jobs) jobs.push_back(job);
      orders_itself = found->second.orders_itself;
    }
  }
  if (jobs.empty()) jobs.push_back({Kind::launch, "in a graph"});
  if (orders_itself) submit_host_wait(call, all_streams);
  for (Job& job : jobs) submit_job(call, std::move(job), stream);
  if (orders_itself) submit_host_wait(call, stream);
}

}  // namespace glferry::check
