# Fails if OBJECTS, compiled for the instruction set NAME, define a function that the linker could
# pick for code that must run on a lesser processor.
execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECTS}
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
if(NOT listing MATCHES "${NAME}5table")
  message(FATAL_ERROR "The kernel table is not among:\n${listing}")
endif()
string(REGEX MATCHALL " [TW] [^\n]+" functions "${listing}")
list(FILTER functions EXCLUDE REGEX "[0-9]${NAME}|N_AVX[23]|__clang_call_terminate")
if(functions)
  message(FATAL_ERROR "Shared functions were compiled for ${NAME}: ${functions}")
endif()
