AC_PREREQ([2.70])
AC_INIT([benchd], [0.1.0])
AC_CONFIG_SRCDIR([daemon/cmd/benchd.c])
AC_CONFIG_AUX_DIR([.build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-pax -Wall -Werror])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_CC
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([COMMON], [jansson >= 2.14 libuv >= 1.41 zlib])
PKG_CHECK_MODULES([DEFLATE], [libdeflate])

AC_ARG_WITH([os],
  [AS_HELP_STRING([--with-os=NAME], [the folder of daemon/os to use: linux, macos, windows or posix])],
  [], [AS_CASE([$host_os], [linux*], [with_os=linux], [darwin*], [with_os=macos],
    [mingw*], [with_os=windows], [with_os=posix])])
AS_CASE([$with_os], [linux], [], [macos | windows | posix], [enable_hub=no with_liburing=no],
  [AC_MSG_ERROR([--with-os takes linux, macos, windows or posix])])
AM_CONDITIONAL([OS_LINUX], [test "$with_os" = linux])
AM_CONDITIONAL([OS_MACOS], [test "$with_os" = macos])
AM_CONDITIONAL([OS_WINDOWS], [test "$with_os" = windows])
AS_IF([test "$with_os" = macos],
  [AC_DEFINE([_REENTRANT], [1], [Makes macOS declare lgamma_r.])
   AC_DEFINE([STEADY_CLOCK], [CLOCK_UPTIME_RAW], [The usual one has only microseconds on macOS.])
   PKG_CHECK_MODULES([CLIENT], [libcurl >= 7.70])
   AC_SEARCH_LIBS([iconv_open], [iconv], [], [LIBS="$LIBS -liconv"])
   AC_SUBST([DROP_UNUSED], [-Wl,-dead_strip])],
  [test "$with_os" = windows],
  [AC_DEFINE([_POSIX_THREAD_SAFE_FUNCTIONS], [200112L], [Makes MinGW declare gmtime_r.])
   PKG_CHECK_MODULES([CLIENT], [libcurl >= 7.70])
   LIBS="$LIBS -liconv -lbcrypt -lntdll -lwinmm"
   dnl The stack is as large as on Linux, and the threads' library is part of the program.
   LDFLAGS="$LDFLAGS -municode -static -Wl,--stack,8388608"],
  [PKG_CHECK_MODULES([CLIENT], [libcurl >= 7.70 gnutls])
   AC_SUBST([DROP_UNUSED], [-Wl,--gc-sections])])

AC_ARG_ENABLE([hub], [AS_HELP_STRING([--disable-hub], [build only the agent and its worker])])
AM_CONDITIONAL([HUB], [test "$enable_hub" != no])
AS_IF([test "$enable_hub" != no],
  [PKG_CHECK_MODULES([HUB], [libmicrohttpd >= 0.9.75 sqlite3 >= 3.38])])

AC_ARG_WITH([liburing],
  [AS_HELP_STRING([--without-liburing], [leave out io_uring, which is used when it is found])],
  [], [with_liburing=check])
AS_IF([test "$with_liburing" != no],
  [PKG_CHECK_MODULES([URING], [liburing >= 2.3],
    [AC_DEFINE([HAVE_LIBURING], [1], [Whether io_uring is built in.])
     AC_DEFINE_UNQUOTED([LIBURING_VERSION], ["$($PKG_CONFIG --modversion liburing)"],
       [The liburing that the worker was built with.])],
    [AS_IF([test "$with_liburing" = yes], [AC_MSG_ERROR([liburing 2.3 or later was not found])])])])

dnl Without it, no block device is ever written to.
PKG_CHECK_MODULES([BLKID], [blkid],
  [AC_DEFINE([HAVE_LIBBLKID], [1], [Whether block devices can be searched for signatures.])], [:])

AC_PROG_LN_S
AC_PATH_PROG([GO], [go])
AM_CONDITIONAL([HAVE_GO], [test -n "$GO"])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes && test "$enable_hub" != no])

PKG_CHECK_MODULES([FUSE], [fuse3], [have_fuse=yes], [have_fuse=no])
AM_CONDITIONAL([HAVE_FUSE], [test "$have_fuse" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([fuzzers], [AS_HELP_STRING([--enable-fuzzers], [build tests/fuzz; needs clang])])
AM_CONDITIONAL([FUZZERS], [test "$enable_fuzzers" = yes])

AC_PROG_SED
AC_ARG_WITH([systemdunitdir],
  [AS_HELP_STRING([--with-systemdunitdir=DIR], [for the service @<:@PREFIX/lib/systemd/system@:>@])],
  [], [with_systemdunitdir=yes])
AS_CASE([$with_systemdunitdir], [yes], [with_systemdunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdunitdir], [$with_systemdunitdir])
AM_CONDITIONAL([SYSTEMD], [test "$with_systemdunitdir" != no && test "$enable_hub" != no])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
