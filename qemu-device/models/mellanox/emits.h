/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a rule names the object of an emitted event; 0 stands for all. */
#ifndef RNICEMU_MODELS_MELLANOX_EMITS_H
#define RNICEMU_MODELS_MELLANOX_EMITS_H

#include "base/layout.h"

#define NAMED_CQ(F) F(cqn, BE(0, 4))
LAYOUT(named_cq, NAMED_CQ);
#define NAMED_QP(F) F(qpn, BE(0, 4))
LAYOUT(named_qp, NAMED_QP);
#define NAMED_SRQ(F) F(srqn, BE(0, 4))
LAYOUT(named_srq, NAMED_SRQ);

#endif
