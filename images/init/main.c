/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One program that is the guest's init, rnicemu-ctl, reboot and poweroff. */
#include <err.h>
#include <errno.h>
#include <sys/reboot.h>
#include <unistd.h>

#include "images/init/account.h"
#include "images/init/agent.h"
#include "images/init/ask.h"
#include "images/init/boot.h"
#include "images/init/breakpoint.h"
#include "images/init/card.h"
#include "images/init/system.h"

static G_NORETURN void stop_machine(int how)
{
    sync();
    reboot(how);
    err(1, "the kernel refused");
}

int main(int argc, char **argv)
{
    const char *name = program_invocation_short_name;

    if (g_str_equal(name, "init") && getpid() == 1) {
        boot();
        if (setting_number("runner")) {
            agent_serve();
        }
        agent_stand_alone();
    }
    if (g_str_equal(name, "reboot")) {
        stop_machine(RB_AUTOBOOT);
    }
    if (g_str_equal(name, "poweroff")) {
        stop_machine(RB_POWER_OFF);
    }
    if (argc == 2 && g_str_equal(argv[1], "up")) {
        return card_up() ? 0 : 1;
    }
    if (argc == 2 && g_str_equal(argv[1], "plug")) {
        return ask_runner(argv + 1) ?: !card_await_arrival();
    }
    if (argc == 2 && g_str_equal(argv[1], "break")) {
        return breakpoint_stop();
    }
    if (argc > 2 && g_str_equal(argv[1], "as")) {
        char **command = argv + 3 + !g_strcmp0(argv[3], "--");

        account_execute(argv[2],
                        *command ? command : (char *[]){ "bash", NULL });
    }
    return ask_runner(argv + 1);
}
