# What `cmake --install` does. The component `libraries` copies in the environment's shared libraries, so that the
# installed program needs neither the checkout nor its build folder. The conda package takes only `program`.

set(home lib/trotter)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)

get_target_property(modules trotter MANUALLY_ADDED_DEPENDENCIES)
list(TRANSFORM modules REPLACE ".+" "$<TARGET_FILE:\\0>")

# install(TARGETS) would pad the built program's search path with empty entries, which mean the working folder.
install(PROGRAMS $<TARGET_FILE:trotter> ${modules} DESTINATION ${home})
install(FILES ${here}/trotter.bash DESTINATION share/bash-completion/completions RENAME trotter)
install(FILES ${here}/trotter.zsh DESTINATION share/zsh/site-functions RENAME _trotter)
install(FILES ${here}/trotter.fish DESTINATION share/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/trotter)
install(DIRECTORY docs DESTINATION share/doc/trotter)
install(DIRECTORY scripts/examples DESTINATION share/trotter USE_SOURCE_PERMISSIONS)

install(CODE "
  set(home [[${home}]])
  set(here [[${here}]])
  set(program [[$<TARGET_FILE:trotter>]])
  set(modules [[${modules}]])
  set(environment [[${CMAKE_PREFIX_PATH}]])
  set(version [[${PROJECT_VERSION}]])" ALL_COMPONENTS)
install(SCRIPT ${here}/finish_program.cmake)
install(SCRIPT ${here}/copy_libraries.cmake COMPONENT libraries)
