package dev.penstock.internal.base.access;

import org.jspecify.annotations.Nullable;

/**
 * One item of the SETTINGS of a user, a role or a settings profile: a setting with its value and its constraints, or a
 * profile that is inherited.
 *
 * @param name the setting's. For a profile it is the name in a statement, and the id in the store
 */
public record ProfileElement(
        boolean inherits,
        String name,
        @Nullable String value,
        @Nullable String min,
        @Nullable String max,
        @Nullable Writability writability) {

    public enum Writability {
        WRITABLE,
        CONST,
        CHANGEABLE_IN_READONLY
    }

    public static ProfileElement inheriting(String profile) {
        return new ProfileElement(true, profile, null, null, null, null);
    }

    public boolean hasSubjectOf(ProfileElement other) {
        return inherits == other.inherits && name.equals(other.name);
    }

    /** What a later element for the same setting leaves out stays as it is here. */
    public ProfileElement then(ProfileElement later) {
        return new ProfileElement(
                inherits,
                name,
                later.value == null ? value : later.value,
                later.min == null ? min : later.min,
                later.max == null ? max : later.max,
                later.writability == null ? writability : later.writability);
    }
}
