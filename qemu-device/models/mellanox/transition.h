/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QP transitions by command. Each brings a whole context, mostly of zeroes, of
 * which only some fields count: those that it requires, and those of its mask.
 */
#ifndef RNICEMU_MODELS_MELLANOX_TRANSITION_H
#define RNICEMU_MODELS_MELLANOX_TRANSITION_H

#include "models/mellanox/hca.h"

/* In the mailbox, after the optional mask. */
#define HCA_QP_CONTEXT 8
#define HCA_WANTS_DRAINED (1u << 31) /* in the modifier */

/* What a context's fields are grouped into, each with one fate. */
typedef enum HcaAttribute {
    HCA_ALTERNATE_PATH = 1 << 0,
    HCA_REMOTE_READ = 1 << 1,
    HCA_REMOTE_ATOMIC = 1 << 2,
    HCA_REMOTE_WRITE = 1 << 3,
    HCA_PKEY_INDEX = 1 << 4,
    HCA_QKEY = 1 << 5,
    HCA_RNR_TIMER = 1 << 6,
    HCA_PRIMARY_PATH = 1 << 7,
    HCA_INITIATOR_DEPTH = 1 << 8,
    HCA_RESPONDER_DEPTH = 1 << 9,
    HCA_MIGRATION = 1 << 10,
    HCA_RETRY_COUNT = 1 << 12,
    HCA_RNR_RETRY = 1 << 13,
    HCA_TIMEOUT = 1 << 14,
    HCA_SCHEDULE = 1 << 16,
    /* No mask has these: what only RTR and only RTS bring. */
    HCA_RECEIVE_SIDE = 1 << 29,
    HCA_SEND_SIDE = 1 << 30,
} HcaAttribute;

enum {
    HCA_PATH_ARMED = 0,
    HCA_PATH_REARM = 1,
    HCA_PATH_MIGRATED = 3
};

typedef struct HcaTransition {
    MlxCommand command;
    QpState from, to;
    uint32_t required, optional; /* attributes */
} HcaTransition;

/* NULL for RST2INIT, which takes all, and for 2ERR and 2RST, which take none.
 */
const HcaTransition *hca_transition(unsigned command);

/* Gives BAD_QP_STATE, and logs it, unless the QP can make it now. */
unsigned hca_check_transition(const Call *call, const HcaTransition *transition,
                              const Qp *qp);

/* The attributes that a command brings. */
uint32_t hca_attributes(const Call *call, const HcaTransition *transition);

/* A field of a context, and the attribute that brings it. */
typedef struct HcaMember {
    HcaAttribute attribute;
    Field field;
} HcaMember;

void hca_merge(uint8_t *context, const uint8_t *input, uint32_t attributes,
               const HcaMember *members, size_t count);

/* As contexts number it. */
unsigned hca_qp_state(const Qp *qp);
unsigned hca_migration_code(IbMigration migration);
/* Go where the driver asks. From armed to migrated, that changes the path. */
void hca_set_migration(IbQp *qp, unsigned code);

#endif
