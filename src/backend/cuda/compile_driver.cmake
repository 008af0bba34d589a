# Makes OBJECT by the command NVCC. If that fails, it copies the object FALLBACK, if there is one.
# No trial can stand in for this, since a toolkit may fail on any line of the kernels.

file(REMOVE ${OBJECT})
execute_process(COMMAND ${NVCC} -MD -MF ${OBJECT}.d -o ${OBJECT} RESULT_VARIABLE failed)
if(NOT failed AND EXISTS ${OBJECT})
  return()
elseif(NOT FALLBACK)
  message(FATAL_ERROR "nvcc cannot compile the CUDA back end, which HEADRACE_CUDA requires")
endif()
message(WARNING "nvcc cannot compile the CUDA back end, so headrace is built without it")
file(COPY_FILE ${FALLBACK} ${OBJECT})
file(WRITE ${OBJECT}.d "")
