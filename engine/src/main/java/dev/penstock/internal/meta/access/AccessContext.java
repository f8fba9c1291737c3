package dev.penstock.internal.meta.access;

import dev.penstock.internal.base.access.Grant;
import dev.penstock.internal.base.access.Grants;
import dev.penstock.internal.base.access.Privilege;
import java.util.List;
import java.util.stream.Stream;

/**
 * Whose rights apply at one place in a statement. They are the user's, except inside a view or a dictionary that runs
 * as its definer.
 *
 * @param session the user whom {@code currentUser()} names
 * @param holder the user whose privileges count
 * @param subjects the users whose row policies apply
 * @param readsTables false while text is checked that the server will later run with its own rights
 */
public record AccessContext(Principal session, Principal holder, List<Principal> subjects, boolean readsTables) {
    public static final AccessContext SERVER = new AccessContext(Principal.SERVER, Principal.SERVER, List.of(), true);

    public static AccessContext of(Principal user) {
        return new AccessContext(user, user, List.of(user), true);
    }

    /** Whether a view has put its definer's rights in place of the user's. */
    public boolean isOfDefiner() {
        return !holder.equals(session);
    }

    /** For the query of a view. */
    public AccessContext asDefiner(Principal definer) {
        return new AccessContext(session, definer, List.of(definer), true);
    }

    /**
     * For what fills a table or a dictionary. A policy for all users would otherwise make an administrator's view lose
     * rows, so none applies to a definer who may drop every policy.
     */
    public AccessContext forCopying() {
        return holder.has(Grant.of(Privilege.DROP_ROW_POLICY))
                ? new AccessContext(session, holder, List.of(), readsTables)
                : this;
    }

    /** With the row policies of another context too. */
    public AccessContext filteredLike(AccessContext other) {
        return new AccessContext(
                session,
                holder,
                Stream.concat(subjects.stream(), other.subjects.stream())
                        .distinct()
                        .toList(),
                readsTables);
    }

    public AccessContext plus(Grant grant) {
        return new AccessContext(session, holder.plus(Grants.of(grant)), subjects, readsTables);
    }

    /** For checking the expressions of a definition, which merges and consumers compute with the server's rights. */
    public AccessContext forStoredExpressions() {
        return new AccessContext(session, holder, subjects, holder.has(Grant.of(Privilege.ALLOW_SQL_SECURITY_NONE)));
    }
}
