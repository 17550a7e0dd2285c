# What cmake --install puts under the prefix. No path in it depends on that prefix.
include(GNUInstallDirs)

set(manual ${PROJECT_BINARY_DIR}/manual)
string(TIMESTAMP today "%Y-%m-%d" UTC)
add_executable(write_manual src/manual/main.cc)
target_link_libraries(write_manual PRIVATE binwake_manual)
add_custom_command(OUTPUT ${manual}/man1/binwake.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${manual}
  COMMAND write_manual ${manual} ${today}
  DEPENDS write_manual COMMENT "Writing the man pages and completions" VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual}/man1/binwake.1)

set(private_libraries lib/binwake)
file(RELATIVE_PATH to_private_libraries
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/${private_libraries})
set_target_properties(binwake PROPERTIES INSTALL_RPATH "$ORIGIN/${to_private_libraries}")
install(TARGETS binwake)
# Both are there only if scripts/newer-librdkafka found the system's too old.
install(FILES ${PROJECT_BINARY_DIR}/lib/librdkafka.so.1 DESTINATION ${private_libraries} OPTIONAL)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/licences DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

set(data ${CMAKE_INSTALL_DATADIR})
install(DIRECTORY ${manual}/man1 DESTINATION ${CMAKE_INSTALL_MANDIR})
install(FILES ${manual}/binwake.bash DESTINATION ${data}/bash-completion/completions RENAME binwake)
install(FILES ${manual}/binwake.zsh DESTINATION ${data}/zsh/site-functions RENAME _binwake)
install(FILES ${manual}/binwake.fish DESTINATION ${data}/fish/vendor_completions.d)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
