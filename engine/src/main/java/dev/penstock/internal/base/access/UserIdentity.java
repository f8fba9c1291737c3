package dev.penstock.internal.base.access;

import java.util.List;

/** What SQL's functions tell about the user of a statement. The lists hold names. */
public record UserIdentity(
        String user,
        List<String> currentRoles,
        List<String> enabledRoles,
        List<String> defaultRoles,
        List<String> profiles) {
    public static UserIdentity of(String user) {
        return new UserIdentity(user, List.of(), List.of(), List.of(), List.of());
    }
}
