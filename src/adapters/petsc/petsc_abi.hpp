// The part of PETSc's binary interface that the bridge uses, in a form that fits every release from
// 3.20 on, however it was configured. So nothing here depends on PetscInt or PetscScalar.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace flopwatch::impl::petsc {

using Error = int;
inline constexpr Error success = 0;
inline constexpr Error out_of_memory = 55;

using EventId = int;
using StageId = int;
using ClassId = int;

// PetscBool is an enumeration before 3.24, and bool from then on. As an argument, only its lowest
// byte can be trusted. As a result, it is written into an int that holds 0.
using BoolArgument = unsigned char;

// An MPI's handle is an int or a pointer, and either is passed as one word.
using Communicator = std::uintptr_t;

// A log handler is one of PETSc's objects too.
struct Object;
struct State;

struct EventInfo {
  const char* name;
  ClassId class_id;
  std::array<std::byte, 244> rest;  // with room for the fields of later releases
};

// An entry of PetscLogHandlers. It is free if it has no handler.
struct HandlerSlot {
  Object* handler;
  std::array<void (*)(), 5> callbacks;
};

extern "C" {
extern std::array<HandlerSlot, 4> PetscLogHandlers;

Error PetscFinalized(void* petsc_bool);
Error PetscGetVersion(char* text, std::size_t size);
Error PetscPushErrorHandler(void (*handler)(), void* context);
Error PetscPopErrorHandler();
void PetscReturnErrorHandler();  // only its address is used

Error PetscObjectGetClassId(Object*, ClassId*);
Error PetscObjectGetName(Object*, const char**);
Error PetscObjectSetName(Object*, const char*);
Error PetscObjectComposeFunction_Private(Object*, const char* name, void (*function)());

Error PetscLogGetState(State**);
Error PetscLogIsActive(void* petsc_bool);
Error PetscLogClassIdGetName(ClassId, const char**);
Error PetscLogEventGetName(EventId, const char**);
Error PetscLogStageGetName(StageId, const char**);
Error PetscLogStageGetActive(StageId, int* petsc_bool);
Error PetscLogStateEventGetInfo(State*, EventId, EventInfo*);
Error PetscLogStateGetClassFromClassId(State*, ClassId, int* index);

Error PetscLogHandlerRegister(const char* type, Error (*constructor)(Object*));
Error PetscLogHandlerCreate(Communicator, Object**);
Error PetscLogHandlerDestroy(Object**);
Error PetscLogHandlerSetType(Object*, const char* type);
Error PetscLogHandlerSetState(Object*, State*);
Error PetscLogHandlerStart(Object*);
Error PetscLogHandlerStop(Object*);
Error PetscLogHandlerEventBegin(Object*, EventId, Object*, Object*, Object*, Object*);
Error PetscLogHandlerEventEnd(Object*, EventId, Object*, Object*, Object*, Object*);
Error PetscLogHandlerObjectCreate(Object*, Object* object);
Error PetscLogHandlerObjectDestroy(Object*, Object* object);
Error PetscLogHandlerStagePush(Object*, StageId);
Error PetscLogHandlerStagePop(Object*, StageId);
}

}  // namespace flopwatch::impl::petsc
