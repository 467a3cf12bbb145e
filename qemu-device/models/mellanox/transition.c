/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "models/mellanox/transition.h"

#define RIGHTS \
    (HCA_REMOTE_READ | HCA_REMOTE_ATOMIC | HCA_REMOTE_WRITE | HCA_QKEY)
#define WHILE_SENDING \
    (RIGHTS | HCA_ALTERNATE_PATH | HCA_MIGRATION | HCA_RNR_TIMER)
#define OF_RESPONDER \
    (HCA_PRIMARY_PATH | HCA_SCHEDULE | HCA_RESPONDER_DEPTH | HCA_RNR_TIMER)
#define OF_REQUESTER \
    (HCA_INITIATOR_DEPTH | HCA_RETRY_COUNT | HCA_RNR_RETRY | HCA_TIMEOUT)

enum {
    STATE_SQE = 4,
    STATE_SQD = 5,
    STATE_DRAINING = 7
};

static const HcaTransition transitions[] = {
    { MLX_CMD_INIT2INIT_QP, QP_INIT, QP_INIT, 0, RIGHTS | HCA_PKEY_INDEX },
    { MLX_CMD_INIT2RTR_QP, QP_INIT, QP_RTR, HCA_RECEIVE_SIDE | OF_RESPONDER,
      RIGHTS | HCA_PKEY_INDEX | HCA_ALTERNATE_PATH },
    { MLX_CMD_RTR2RTS_QP, QP_RTR, QP_RTS, HCA_SEND_SIDE | OF_REQUESTER,
      WHILE_SENDING },
    { MLX_CMD_RTS2RTS_QP, QP_RTS, QP_RTS, 0, WHILE_SENDING },
    { MLX_CMD_SQERR2RTS_QP, QP_SQE, QP_RTS, 0, RIGHTS },
    { MLX_CMD_RTS2SQD_QP, QP_RTS, QP_SQD },
    { MLX_CMD_SQD2SQD_QP, QP_SQD, QP_SQD, 0,
      /* NOLINTNEXTLINE(misc-redundant-expression): the sets overlap */
      WHILE_SENDING | OF_RESPONDER | OF_REQUESTER | HCA_PKEY_INDEX },
    { MLX_CMD_SQD2RTS_QP, QP_SQD, QP_RTS, 0, WHILE_SENDING },
};

const HcaTransition *hca_transition(unsigned command)
{
    for (size_t i = 0; i < G_N_ELEMENTS(transitions); i++) {
        if (transitions[i].command == command) {
            return &transitions[i];
        }
    }
    return NULL;
}

static bool is_draining(const Qp *qp)
{
    return qp->draining && qp->sends.length;
}

unsigned hca_check_transition(const Call *call, const HcaTransition *transition,
                              const Qp *qp)
{
    if (qp->state == transition->from && !is_draining(qp)) {
        return MLX_OK;
    }
    return call_refuse(call, MLX_BAD_QP_STATE, "QP 0x%x is in %s%s", qp->number,
                       name_of(qp_state_names, qp->state),
                       is_draining(qp) ? ", and still draining" : "");
}

uint32_t hca_attributes(const Call *call, const HcaTransition *transition)
{
    return transition->required |
           (transition->optional & load_be(hca_inbox(call), 4));
}

void hca_merge(uint8_t *context, const uint8_t *input, uint32_t attributes,
               const HcaMember *members, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (attributes & members[i].attribute) {
            field_copy(context, input, members[i].field);
        }
    }
}

unsigned hca_qp_state(const Qp *qp)
{
    if (qp->state == QP_SQD) {
        return is_draining(qp) ? STATE_DRAINING : STATE_SQD;
    }
    return qp->state == QP_SQE ? STATE_SQE : qp->state;
}

unsigned hca_migration_code(IbMigration migration)
{
    return migration == IB_ARMED ? HCA_PATH_ARMED :
           migration == IB_REARM ? HCA_PATH_REARM :
                                   HCA_PATH_MIGRATED;
}

void hca_set_migration(IbQp *qp, unsigned code)
{
    IbMigration wanted = code == HCA_PATH_ARMED ? IB_ARMED :
                         code == HCA_PATH_REARM ? IB_REARM :
                                                  IB_MIGRATED;

    if (wanted == IB_MIGRATED && qp->attributes.migration == IB_ARMED) {
        ib_qp_migrate(qp);
    }
    qp->attributes.migration = wanted;
}
