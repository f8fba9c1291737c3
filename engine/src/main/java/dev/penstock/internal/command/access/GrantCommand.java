package dev.penstock.internal.command.access;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.GrantedRights;
import dev.penstock.internal.base.access.Grants;
import dev.penstock.internal.base.access.RoleSet;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.sql.syntax.AccessChange;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** GRANT and REVOKE. A user needs the grant or admin option for whatever a statement gives, and for what it really takes. */
record GrantCommand(Principal user, AccessTransaction transaction) {
    void apply(AccessChange.ChangePrivileges change, String currentDatabase) {
        AccessChange.Granting granting = change.granting();
        Grants named = Grants.of(
                change.grants().stream().map(grant -> grant.in(currentDatabase)).toList());
        Grants permitted = named.intersect(user.grantable());
        Grants grants = change.onlyCurrent() ? permitted : named;
        if (!granting.revokes() || permitted.equals(Grants.NONE)) {
            user.requireGrantOption(grants);
        }
        change(granting, before -> {
            if (granting.revokes()) {
                user.requireGrantOption(grants.intersect(before.privileges()));
                return before.revoking(grants, granting.option());
            }
            Grants replaced = granting.replaces() ? before.privileges() : Grants.NONE;
            user.requireGrantOption(replaced);
            return before.revoking(replaced, false).granting(grants, granting.option());
        });
    }

    void apply(AccessChange.ChangeRoles change) {
        AccessChange.Granting granting = change.granting();
        if (change.roles().all() && !granting.revokes()) {
            throw new PenstockException(
                    ErrorCode.INVALID_GRANT, "Name the roles to grant. For all privileges, write GRANT ALL ON *.*");
        }
        RoleSet<UUID> roles = change.roles()
                .map(name ->
                        transaction.catalog().require(EntityKind.ROLE, name).id());
        if (!roles.all()) {
            requireAdminOption(roles.listed());
        }
        change(granting, before -> {
            List<UUID> taken = before.roles().keySet().stream()
                    .filter(role -> granting.revokes() ? roles.contains(role) : granting.replaces())
                    .toList();
            requireAdminOption(taken);
            return granting.revokes()
                    ? before.revokingRoles(taken, granting.option())
                    : before.revokingRoles(taken, false).grantingRoles(roles.listed(), granting.option());
        });
    }

    private void requireAdminOption(List<UUID> roles) {
        roles.forEach(id -> transaction.catalog().find(EntityKind.ROLE, id).ifPresent(user::requireAdminOption));
    }

    /** FROM ALL leaves out the users of the config. */
    private void change(AccessChange.Granting granting, UnaryOperator<GrantedRights> change) {
        AccessCatalog catalog = transaction.catalog();
        RoleSet<AccessEntity> grantees = granting.grantees().map(transaction::grantee);
        List<AccessEntity> chosen = grantees.all()
                ? catalog.grantees()
                        .filter(catalog::isStored)
                        .filter(grantees::contains)
                        .toList()
                : grantees.listed();
        chosen.forEach(grantee -> transaction.put(grantee.withGranted(change.apply(grantee.granted()))));
    }
}
