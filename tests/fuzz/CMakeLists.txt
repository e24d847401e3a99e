# Only the fuzz preset can link this. The others list it, so that clang-tidy checks it.
add_program(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp sandbox.cpp)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer LINKER:--wrap=posix_spawnp
                    LINKER:--wrap=_ZN7trotter17local_file_systemEv)
