/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Partition keys and queue keys. */
#include "engine/ib/internal.h"

#define PKEY_FULL_MEMBER 0x8000

static bool pkeys_match(uint16_t a, uint16_t b)
{
    return (a | b) & PKEY_FULL_MEMBER && a & ~PKEY_FULL_MEMBER &&
           !((a ^ b) & ~PKEY_FULL_MEMBER);
}

uint16_t ib_pkey(const IbQp *qp)
{
    const IbLink *link = qp->endpoint->link;

    return link ? sma_pkey(&link->sma, qp->attributes.pkey_index) :
                  qp->attributes.pkey;
}

/* The GSI QP is in every partition of its port. */
unsigned ib_pkey_index(const IbQp *qp, const IbPacket *packet)
{
    const IbLink *link = qp->endpoint->link;

    for (unsigned i = 0; link && qp->attributes.gsi && i < SMA_MAX_PKEYS; i++) {
        if (pkeys_match(packet->pkey, sma_pkey(&link->sma, i))) {
            return i;
        }
    }
    return qp->attributes.pkey_index;
}

bool ib_keys_admit(const IbQp *qp, const IbPacket *packet)
{
    const IbAttributes *attributes = &qp->attributes;
    IbLink *link = qp->endpoint->link;
    bool in_partition;

    if (qp == qp->endpoint->smi) {
        return true;
    }
    in_partition = pkeys_match(
        packet->pkey, link ? sma_pkey(&link->sma, ib_pkey_index(qp, packet)) :
                             attributes->pkey);
    if (in_partition &&
        (qp->service != IB_UD ||
         packet->qkey == (attributes->gsi ? IB_GSI_QKEY : attributes->qkey))) {
        return true;
    }
    if (link) {
        sma_count(&link->sma, in_partition ? port_info.qkey_violations :
                                             port_info.pkey_violations);
    }
    return false;
}
