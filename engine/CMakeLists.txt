find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8)

brokersim_library(engine FOLDERS . PRIVATE fmt::fmt PkgConfig::PCRE2)

# The commonest publish, delivery and ack never enter this code.
brokersim_second_unit(engine amqp routing/types stream topology)
