#include "features/sampling/stack_builder.hpp"

#include <algorithm>
#include <set>

#include "profile/function_name.hpp"

namespace flopwatch::impl::sampling {
namespace {

constexpr std::size_t most_waiting_frames = 1 << 15;
constexpr std::size_t most_names = 1 << 14;

using Role = CodeObject::Role;

bool has_role(const RawFrame& frame, Role role) {
  return frame.object != nullptr && frame.object->role == role;
}

// Those that every thread starts with say nothing.
std::span<const RawFrame> without_entry(std::span<const RawFrame> frames) {
  if (frames.size() < 2 || std::ranges::count(frames, RawFrame::Kind::gap, &RawFrame::kind) > 0)
    return frames;
  const auto is_of_c_library = [](const RawFrame& frame) {
    return frame.object != nullptr && (frame.object->binary.name().starts_with("libc.") ||
                                       frame.object->binary.name().starts_with("libc-") ||
                                       frame.object->binary.name().starts_with("libpthread"));
  };
  do {
    frames = frames.first(frames.size() - 1);
  } while (frames.size() > 1 && is_of_c_library(frames.back()));
  return frames;
}

Scope unnamed_code_of(const CodeObject& object) {
  return {ScopeKind::unnamed, '[' + std::string{object.binary.name()} + ']'};
}

}  // namespace

void StackBuilder::add(const Sample& sample) {
  learn_python_code(sample.frames);
  waiting_.push_back({sample.context, sample.time, {sample.frames.begin(), sample.frames.end()}});
  waiting_frames_ += sample.frames.size() + 4;
  if (waiting_frames_ < most_waiting_frames && python_code_.size() < most_names) return;
  add_waiting();
  if (names_.size() >= most_names) names_.clear();
  if (python_code_.size() >= most_names) python_code_.clear();
}

const Stacks& StackBuilder::stacks() {
  add_waiting();
  return stacks_;
}

std::vector<StackFrame> StackBuilder::describe(const Sample& sample) {
  const Waiting one{{}, {}, {sample.frames.begin(), sample.frames.end()}};
  learn_python_code(sample.frames);
  learn_symbols({&one, 1});
  std::vector<StackFrame> stack;
  for (const auto& [scope, object, location] : name_all(sample.frames, nullptr)) {
    if (scope.kind == ScopeKind::gap || scope.kind == ScopeKind::mpi) continue;
    const Binary binary = object != nullptr ? object->binary : Binary{};
    stack.push_back(
        {scope.name, binary.path, binary.id, location.address, scope.file, location.line});
  }
  return stack;
}

void StackBuilder::learn_python_code(std::span<const RawFrame> frames) {
  for (const RawFrame& frame : frames) {
    if (frame.kind == RawFrame::Kind::python &&
        !python_code_.contains({frame.function, frame.check}))
      python_code_[{frame.function, frame.check}] = sources_.python(frame);
  }
}

void StackBuilder::learn_symbols(std::span<const Waiting> samples) {
  std::map<const CodeObject*, std::set<Address>> unnamed;
  for (const Waiting& sample : samples) {
    for (const RawFrame& frame : sample.frames) {
      if (frame.object != nullptr && !names_.contains({frame.object, frame.function}))
        unnamed[frame.object].insert(frame.function);
    }
  }
  for (const auto& [object, functions] : unnamed) {
    const std::vector<Address> addresses{functions.begin(), functions.end()};
    const std::vector<std::string> symbols = sources_.symbols(*object, addresses);
    for (std::size_t i = 0; i < addresses.size(); ++i)
      names_[{object, addresses[i]}] = {function_name(symbols[i]),
                                        !symbols[i].empty() && sources_.is_unoptimised != nullptr &&
                                            sources_.is_unoptimised(*object, addresses[i])};
  }
}

void StackBuilder::add_waiting() {
  if (waiting_.empty()) return;
  learn_symbols(waiting_);
  StackIndex index{stacks_};
  waiting_frames_ = 0;
  for (const Waiting& sample : std::exchange(waiting_, {})) {
    std::uint32_t node = node_of(sample.context, index);
    for (auto& [scope, object, location] : name_all(sample.frames, sample.context.mpi)) {
      if (object != nullptr) scope.binary = index.binary(object->binary);
      node = index.node(node, index.scope(scope), location);
    }
    index.time_of(node).add(sample.time);
    if (sample.context.is_main_thread)
      keep_time({sample.context.now, node, static_cast<float>(sample.time.seconds)});
  }
  limit_stacks(stacks_);
}

// Whenever the list fills, every other sample goes, then and from then on.
void StackBuilder::keep_time(TimedSample sample) {
  constexpr std::size_t most_timed = 1 << 14;
  if (main_samples_++ % timed_stride_ != 0) return;
  std::vector<TimedSample>& timed = stacks_.timed;
  sample.seconds *= static_cast<float>(timed_stride_);
  timed.push_back(sample);
  if (timed.size() < most_timed) return;
  for (std::size_t i = 0; i < most_timed / 2; ++i) (timed[i] = timed[2 * i]).seconds *= 2;
  timed.resize(most_timed / 2);
  timed_stride_ *= 2;
}

// A call of MPI is left out, since it comes below the functions.
std::uint32_t StackBuilder::node_of(const SampleContext& context, StackIndex& index) const {
  std::vector<Scope> inside_out;
  for (const Node* node = context.node; node != nullptr; node = node->parent) {
    const NodeLabel& label = node->label;
    if (label.role == NodeRole::event && label.is_seen_as_paths())
      inside_out.push_back({ScopeKind::event, registry_.events[label.site->event].name});
    if (label.role == NodeRole::stage || (label.role == NodeRole::root && label.stage > main_stage))
      inside_out.push_back({ScopeKind::stage, registry_.stages[label.stage].name});
  }
  std::uint32_t node = index.node(
      no_position, index.scope(context.is_main_thread
                                   ? Scope{ScopeKind::stage, registry_.stages[main_stage].name}
                                   : scope::other_threads()));
  for (std::size_t i = inside_out.size(); i-- > 0;)
    node = index.node(node, index.scope(inside_out[i]));
  return node;
}

StackBuilder::NamedFrame StackBuilder::name(const RawFrame& frame) const {
  if (frame.kind == RawFrame::Kind::gap) return {scope::truncated()};
  if (frame.kind == RawFrame::Kind::python) {
    const std::optional<PythonCode>& code = python_code_.at({frame.function, frame.check});
    if (!code) return {{ScopeKind::unnamed, "[Python]"}};
    return {{ScopeKind::python, code->name, no_position, code->file, code->first_line},
            nullptr,
            {.line = code->line_at(frame.address)}};
  }
  const CodeObject& object = *frame.object;
  if (object.role == Role::flopwatch) return {{ScopeKind::unnamed, "[flopwatch]"}};
  const auto& [name, is_unoptimised] = names_.at({&object, frame.function});
  return {name.empty()
              ? unnamed_code_of(object)
              : Scope{.kind = ScopeKind::function, .name = name, .is_unoptimised = is_unoptimised},
          &object,
          {object.is_generated() ? 0 : static_cast<std::int64_t>(frame.address)}};
}

// A sample that was held back arrives in the call that unblocks it, with the time of whatever ran
// meanwhile.
void StackBuilder::mark_blocked_signals(std::vector<NamedFrame>& frames) {
  const auto ends_in_unblocking = [&] {
    return !frames.empty() && (frames.back().scope.name == "pthread_sigmask" ||
                               frames.back().scope.name == "sigprocmask");
  };
  if (!ends_in_unblocking()) return;
  while (ends_in_unblocking()) frames.pop_back();
  frames.push_back({{ScopeKind::gap, "[signals blocked]"}});
}

// Outermost first. Whatever MPI calls is part of its call. flopwatch's wrappers are not shown.
std::vector<StackBuilder::NamedFrame> StackBuilder::name_all(std::span<const RawFrame> frames,
                                                             const MpiFunction* mpi) const {
  frames = without_entry(frames);
  std::vector<NamedFrame> named;
  std::size_t left = frames.size();
  for (; left > 0 && !has_role(frames[left - 1], Role::mpi); --left) {
    if (left > 1 && has_role(frames[left - 1], Role::flopwatch)) continue;
    NamedFrame frame = name(frames[left - 1]);
    if (frame.scope.name == "main" && named.size() == 1 && named[0].scope.kind == ScopeKind::gap)
      named.clear();
    named.push_back(std::move(frame));
  }
  if (left == 0) mark_blocked_signals(named);

  std::string call{mpi != nullptr ? mpi->name : ""};
  if (left > 0 && call.empty()) {
    call = names_.at({frames[left - 1].object, frames[left - 1].function}).name;
    if (call.starts_with("PMPI_")) call.erase(0, 1);
    if (!call.starts_with("MPI_")) call = "[MPI]";
  } else if (left == 0 && !call.empty()) {
    // The walk has not left MPI's own libraries, or they are linked into the program.
    const auto is_the_call = [&](const NamedFrame& frame) { return frame.scope.name == call; };
    const auto gap = std::ranges::find(named, ScopeKind::gap,
                                       [](const NamedFrame& frame) { return frame.scope.kind; });
    named.erase(gap != named.end() ? gap + 1 : std::ranges::find_if(named, is_the_call),
                named.end());
  }
  if (!call.empty()) named.push_back({{ScopeKind::mpi, call}});
  return named;
}

}  // namespace flopwatch::impl::sampling
