# Makes OBJECT by the command NVCC. If that fails and there is a command FALLBACK, it makes OBJECT
# by that. No trial can stand in for this, since a toolkit may fail on any line of the kernels.

execute_process(COMMAND ${NVCC} -o ${OBJECT} RESULT_VARIABLE failed)
if(failed AND NOT FALLBACK)
  message(FATAL_ERROR "nvcc cannot compile the CUDA back end, which HEADRACE_CUDA requires")
elseif(failed)
  message(WARNING "nvcc cannot compile the CUDA back end, so headrace is built without it")
  execute_process(COMMAND ${FALLBACK} -o ${OBJECT} COMMAND_ERROR_IS_FATAL ANY)
endif()
