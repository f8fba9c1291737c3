package dev.penstock.internal.base.access;

import dev.penstock.PenstockException;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.Locale;

/** The kinds of {@link AccessEntity}, each with the privileges that manage it. */
public enum EntityKind {
    USER(
            Privilege.CREATE_USER,
            Privilege.ALTER_USER,
            Privilege.DROP_USER,
            Privilege.SHOW_USERS,
            ErrorCode.UNKNOWN_USER),
    ROLE(
            Privilege.CREATE_ROLE,
            Privilege.ALTER_ROLE,
            Privilege.DROP_ROLE,
            Privilege.SHOW_ROLES,
            ErrorCode.UNKNOWN_ROLE),
    SETTINGS_PROFILE(
            Privilege.CREATE_SETTINGS_PROFILE,
            Privilege.ALTER_SETTINGS_PROFILE,
            Privilege.DROP_SETTINGS_PROFILE,
            Privilege.SHOW_SETTINGS_PROFILES,
            ErrorCode.THERE_IS_NO_PROFILE),
    ROW_POLICY(
            Privilege.CREATE_ROW_POLICY,
            Privilege.ALTER_ROW_POLICY,
            Privilege.DROP_ROW_POLICY,
            Privilege.SHOW_ROW_POLICIES,
            ErrorCode.UNKNOWN_ROW_POLICY);

    private final Privilege create;
    private final Privilege alter;
    private final Privilege drop;
    private final Privilege show;
    private final ErrorCode unknown;

    EntityKind(Privilege create, Privilege alter, Privilege drop, Privilege show, ErrorCode unknown) {
        this.create = create;
        this.alter = alter;
        this.drop = drop;
        this.show = show;
        this.unknown = unknown;
    }

    public Grant toCreate(EntityName name) {
        return on(create, name);
    }

    public Grant toAlter(EntityName name) {
        return on(alter, name);
    }

    public Grant toDrop(EntityName name) {
        return on(drop, name);
    }

    public Grant toShow(EntityName name) {
        return on(show, name);
    }

    private static Grant on(Privilege privilege, EntityName name) {
        return new Grant(privilege, privilege.takesName() ? List.of(name.name()) : name.target());
    }

    public PenstockException missing(EntityName name) {
        return new PenstockException(unknown, "There is no " + noun() + " " + name);
    }

    public String noun() {
        return keywords().toLowerCase(Locale.ROOT);
    }

    public String keywords() {
        return name().replace('_', ' ');
    }
}
