/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which QPs belong to which multicast groups. */
#include "engine/ib/internal.h"

static guint hash_address(gconstpointer address)
{
    return load_be(((const IpAddress *)address)->bytes + 12, 4);
}

static gboolean same_address(gconstpointer a, gconstpointer b)
{
    return ip_equal(a, b);
}

GHashTable *ib_groups_new(void)
{
    return g_hash_table_new_full(hash_address, same_address, g_free,
                                 (GDestroyNotify)g_array_unref);
}

/* The array's length if the QP is no member. */
static unsigned place_of(const GArray *members, const IbQp *qp)
{
    unsigned i = 0;

    while (i < members->len &&
           g_array_index(members, uint32_t, i) != qp->qp.number) {
        i++;
    }
    return i;
}

static bool remove_member(GArray *members, const IbQp *qp)
{
    unsigned place = place_of(members, qp);

    return place < members->len && g_array_remove_index(members, place);
}

bool ib_group_join(IbQp *qp, const IpAddress *group, unsigned max_groups,
                   unsigned max_members)
{
    GHashTable *groups = qp->endpoint->groups;
    GArray *members = g_hash_table_lookup(groups, group);

    if (!members) {
        if (g_hash_table_size(groups) >= max_groups) {
            return false;
        }
        members = g_array_new(false, false, sizeof(uint32_t));
        g_hash_table_insert(groups, g_memdup2(group, sizeof(*group)), members);
    }
    if (place_of(members, qp) < members->len) {
        return true;
    }
    return members->len < max_members &&
           g_array_append_val(members, qp->qp.number);
}

bool ib_group_leave(IbQp *qp, const IpAddress *group)
{
    GArray *members = g_hash_table_lookup(qp->endpoint->groups, group);

    if (!members || !remove_member(members, qp)) {
        return false;
    }
    if (!members->len) {
        g_hash_table_remove(qp->endpoint->groups, group);
    }
    return true;
}

unsigned ib_group_list(IbEndpoint *endpoint, const IpAddress *group,
                       IbMember members[IB_MAX_MEMBERS])
{
    const GArray *numbers = g_hash_table_lookup(endpoint->groups, group);
    unsigned count = numbers ? MIN(numbers->len, IB_MAX_MEMBERS) : 0;

    for (unsigned i = 0; i < count; i++) {
        members[i] = (IbMember){ g_array_index(numbers, uint32_t, i) };
    }
    return count;
}

static gboolean leave(gpointer group, gpointer members, gpointer qp)
{
    return remove_member(members, qp) && !((GArray *)members)->len;
}

void ib_groups_leave_all(IbQp *qp)
{
    if (qp->service == IB_UD) {
        g_hash_table_foreach_remove(qp->endpoint->groups, leave, qp);
    }
}
