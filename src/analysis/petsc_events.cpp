#include "analysis/petsc_events.hpp"

#include <algorithm>
#include <array>

namespace flopwatch::impl {
namespace {

// The first row that fits holds.
constexpr auto petsc_events = std::to_array<PetscEvent>({
    {"TSStep", EventKind::solver, ""},
    {"TaoSolve", EventKind::solver, ""},
    {"EPSSolve", EventKind::solver, ""},
    {"SVDSolve", EventKind::solver, ""},
    {"PEPSolve", EventKind::solver, ""},
    {"NEPSolve", EventKind::solver, ""},
    {"MFNSolve", EventKind::solver, ""},
    {"SNESSolve", EventKind::solver, "TSStep"},
    {"KSPSolve", EventKind::solver, "SNESSolve"},
    {"SNESFunctionEval", EventKind::callback, "SNESSolve"},
    {"SNESJacobianEval", EventKind::callback, "SNESSolve"},
    {"TSFunctionEval", EventKind::callback, "TSStep"},
    {"TSJacobianEval", EventKind::callback, "TSStep"},
    {"TaoObjectiveEval", EventKind::callback, "TaoSolve"},
    {"TaoGradientEval", EventKind::callback, "TaoSolve"},
    {"TaoObjGradEval", EventKind::callback, "TaoSolve"},
    {"TaoHessianEval", EventKind::callback, "TaoSolve"},
    {"SNESLineSearch", EventKind::other, "SNESSolve"},
    {"SNESNPCSolve", EventKind::other, "SNESSolve"},
    {"SNESSetUp", EventKind::other, "SNESSolve"},
    {"MatFDColor*", EventKind::other, "SNESJacobianEval"},
    {"MatZeroEntries", EventKind::other, "SNESJacobianEval"},
    {"MatAssemblyEnd", EventKind::other, "SNESJacobianEval"},
    {"MatSetValues*", EventKind::other, "SNESJacobianEval"},
    {"DMPlexJacobian*", EventKind::other, "SNESJacobianEval"},
    {"MatAssemblyBegin", EventKind::synchronising, "SNESJacobianEval"},
    {"VecAssemblyBegin", EventKind::synchronising, "SNESFunctionEval"},
    {"VecAssemblyEnd", EventKind::other, "SNESFunctionEval"},
    {"DMPlexResidual*", EventKind::other, "SNESFunctionEval"},
    {"PCSetUp", EventKind::set_up, "KSPSolve"},
    {"KSPSetUp", EventKind::other, "KSPSolve"},
    {"PCApply", EventKind::other, "KSPSolve"},
    {"KSPSolve_FS*", EventKind::other, "KSPSolve"},
    {"MatMult", EventKind::other, "KSPSolve"},
    {"MatLUFactorSym", EventKind::factorisation, "PCSetUp"},
    {"MatLUFactorNum", EventKind::factorisation, "PCSetUp"},
    {"MatCholFctrSym", EventKind::factorisation, "PCSetUp"},
    {"MatCholFctrNum", EventKind::factorisation, "PCSetUp"},
    {"PCGAMG Squ*", EventKind::coarsening, "PCSetUp"},
    {"PCGAMGCoarse*", EventKind::coarsening, "PCSetUp"},
    {"GAMG Coarsen", EventKind::coarsening, "PCSetUp"},
    {"MatCoarsen", EventKind::coarsening, "PCSetUp"},
    {"MatPtAP*", EventKind::galerkin_product, "PCSetUp"},
    {"PCSetUp*", EventKind::other, "PCSetUp"},
    {"PCGAMG*", EventKind::other, "PCSetUp"},
    {"GAMG*", EventKind::other, "PCSetUp"},
    {"MGSetup*", EventKind::other, "PCSetUp"},
    {"MatILUFactor*", EventKind::other, "PCSetUp"},
    {"MatICCFactor*", EventKind::other, "PCSetUp"},
    {"MatGetOrdering", EventKind::other, "PCSetUp"},
    {"MatGetRowIJ", EventKind::other, "PCSetUp"},
    {"MatMatMult*", EventKind::other, "PCSetUp"},
    {"MatTrnMatMult*", EventKind::other, "PCSetUp"},
    {"MatMatMatMult*", EventKind::other, "PCSetUp"},
    {"MatTranspose", EventKind::other, "PCSetUp"},
    {"MatGetLocalMat", EventKind::other, "PCSetUp"},
    {"MatGetBrAoCol", EventKind::other, "PCSetUp"},
    {"MatCreateSubMat*", EventKind::other, "PCSetUp"},
    {"MatGetSubMatrice", EventKind::other, "PCSetUp"},
    {"MatIncreaseOvrlp", EventKind::other, "PCSetUp"},
    {"MatCreateGraph", EventKind::other, "PCSetUp"},
    {"MatMultAdd", EventKind::grid_transfer, "PCApply"},
    {"MatMultTranspose", EventKind::grid_transfer, "PCApply"},
    {"MGInterp*", EventKind::grid_transfer, "PCApply"},
    {"MatSolve*", EventKind::other, "PCApply"},
    {"MatSOR", EventKind::other, "PCApply"},
    {"MatResidual", EventKind::other, "PCApply"},
    {"MGSmooth*", EventKind::other, "PCApply"},
    {"MGResid*", EventKind::other, "PCApply"},
    {"PCApply*", EventKind::other, "PCApply"},
    {"VecPointwise*", EventKind::other, "PCApply"},
    {"KSPGMRESOrthog", EventKind::synchronising, "KSPSolve"},
    {"VecNormalize", EventKind::synchronising, "KSPSolve"},
    {"VecMax", EventKind::synchronising, "KSPSolve"},
    {"VecMin", EventKind::synchronising, "KSPSolve"},
    {"VecNorm", EventKind::reduction, "KSPSolve"},
    {"VecDot", EventKind::reduction, "KSPSolve"},
    {"VecDotNorm2", EventKind::reduction, "KSPSolve"},
    {"VecTDot", EventKind::reduction, "KSPSolve"},
    {"VecMDot", EventKind::reduction, "KSPSolve"},
    {"VecMTDot", EventKind::reduction, "KSPSolve"},
    {"VecReduceComm", EventKind::reduction, "KSPSolve"},
    {"VecReduceEnd", EventKind::reduction, "KSPSolve"},
    {"VecAXP*", EventKind::other, "KSPSolve"},
    {"VecAYPX", EventKind::other, "KSPSolve"},
    {"VecMAXPY", EventKind::other, "KSPSolve"},
    {"VecWAXPY", EventKind::other, "KSPSolve"},
    {"VecScale", EventKind::other, "KSPSolve"},
    {"VecCopy", EventKind::other, "KSPSolve"},
    {"VecSet", EventKind::other, "KSPSolve"},
    {"VecReduce*", EventKind::other, "KSPSolve"},
    {"VecScatterEnd", EventKind::exchange, "MatMult"},
    {"SFBcastEnd", EventKind::exchange, "VecScatterEnd"},
    {"SFBcastOpEnd", EventKind::exchange, "VecScatterEnd"},
    {"SFReduceEnd", EventKind::exchange, "VecScatterEnd"},
    {"SFSetUp", EventKind::synchronising, "MatMult"},
    {"BuildTwoSided*", EventKind::synchronising, "MatMult"},
    {"VecScatter*", EventKind::other, "MatMult"},
    {"SF*", EventKind::other, "MatMult"},
    {"VecCUDACopy*", EventKind::gpu_copy, "MatMult"},
    {"VecHIPCopy*", EventKind::gpu_copy, "MatMult"},
    {"VecVCLCopy*", EventKind::gpu_copy, "MatMult"},
    {"MatCUSPARSCopy*", EventKind::gpu_copy, "MatMult"},
    {"MatHIPSPARSCopy*", EventKind::gpu_copy, "MatMult"},
    {"MatVCLCopy*", EventKind::gpu_copy, "MatMult"},
    {"MatDenseCopy*", EventKind::gpu_copy, "MatMult"},
    {"STApply", EventKind::other, "EPSSolve"},
    {"STMatSolve", EventKind::other, "EPSSolve"},
    {"BV*", EventKind::other, "EPSSolve"},
    {"DS*", EventKind::other, "EPSSolve"},
    {"MatLoad", EventKind::other, ""},
    {"MatView", EventKind::other, ""},
    {"VecLoad", EventKind::other, ""},
    {"VecView", EventKind::other, ""},
    {"EPSSetUp", EventKind::other, ""},
});

}  // namespace

std::string_view without_indent(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of(' '), name.size()));
}

const PetscEvent& petsc_event(std::string_view name) {
  static constexpr PetscEvent of_the_program{"", EventKind::not_petscs, ""};
  name = without_indent(name);
  const auto* const found = std::ranges::find_if(petsc_events, [=](const PetscEvent& row) {
    return row.name.ends_with('*') ? name.starts_with(row.name.substr(0, row.name.size() - 1))
                                   : name == row.name;
  });
  return found != petsc_events.end() ? *found : of_the_program;
}

bool waits_for_other_ranks(std::string_view event) {
  const EventKind kind = petsc_event(event).kind;
  return (kind >= EventKind::reduction && kind <= EventKind::synchronising) ||
         event.ends_with("Barrier");
}

}  // namespace flopwatch::impl
