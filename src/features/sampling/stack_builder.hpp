#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "features/sampling/python_stack.hpp"
#include "features/sampling/sample.hpp"
#include "profile/stack_index.hpp"
#include "record/registry.hpp"

namespace flopwatch::impl::sampling {

// Names one rank's samples, and adds them up in a tree of bounded size.
class StackBuilder {
 public:
  // As symbols_at and PythonInterpreter::read_code.
  struct NameSources {
    std::function<std::vector<std::string>(const CodeObject&, std::span<const Address>)> symbols;
    std::function<std::optional<PythonCode>(const RawFrame&)> python;
    bool (*is_unoptimised)(const CodeObject&, Address function) = nullptr;
  };

  StackBuilder(const Registry& registry, NameSources sources)
      : registry_{registry}, sources_{std::move(sources)} {}

  // It must come soon after the sample, while Python's code objects are still there.
  void add(const Sample& sample);

  // The times are as they were sampled.
  const Stacks& stacks();
  // Of a sample that has been added: its functions, without the call of MPI.
  std::vector<StackFrame> describe(const Sample& sample);

 private:
  struct Waiting {
    SampleContext context;
    SampledTime time;
    std::vector<RawFrame> frames;
  };
  struct Function {
    std::string name;
    bool is_unoptimised;
  };
  struct NamedFrame {
    Scope scope;
    const CodeObject* object = nullptr;
    CodeLocation location{};
  };

  void learn_python_code(std::span<const RawFrame> frames);
  void learn_symbols(std::span<const Waiting> samples);
  void add_waiting();
  void keep_time(TimedSample sample);
  std::uint32_t node_of(const SampleContext& context, StackIndex& index) const;
  NamedFrame name(const RawFrame& frame) const;
  static void mark_blocked_signals(std::vector<NamedFrame>& frames);
  std::vector<NamedFrame> name_all(std::span<const RawFrame> frames, const MpiFunction* mpi) const;

  const Registry& registry_;
  NameSources sources_;
  // Samples wait, so that one pass over a symbol table serves many.
  std::vector<Waiting> waiting_;
  std::size_t waiting_frames_ = 0;
  std::map<std::pair<const CodeObject*, Address>, Function> names_;
  std::map<std::pair<Address, std::uint32_t>, std::optional<PythonCode>> python_code_;
  Stacks stacks_;
  std::uint64_t main_samples_ = 0;
  std::uint64_t timed_stride_ = 1;
};

}  // namespace flopwatch::impl::sampling
