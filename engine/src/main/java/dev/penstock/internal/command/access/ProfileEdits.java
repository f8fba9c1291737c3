package dev.penstock.internal.command.access;

import com.google.common.collect.Iterables;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.ProfileElement;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.EffectiveProfile;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.AccessClause;
import dev.penstock.internal.sql.syntax.AccessClause.ListEdit;
import dev.penstock.spi.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Applies a SETTINGS clause to the elements of a user, a role or a settings profile. */
record ProfileEdits(AccessCatalog catalog) {
    List<ProfileElement> apply(AccessClause.EditSettings clause, List<ProfileElement> before) {
        ListEdit edit = clause.edit();
        List<ProfileElement> elements = new ArrayList<>(edit == ListEdit.REPLACE ? List.of() : before);
        for (ProfileElement given : clause.elements()) {
            ProfileElement element = stored(given);
            int index = Iterables.indexOf(elements, element::hasSubjectOf);
            if (edit == ListEdit.DROP) {
                elements.removeIf(element::hasSubjectOf);
            } else if (index < 0) {
                elements.add(element);
            } else {
                elements.set(
                        index,
                        edit == ListEdit.ADD ? element : elements.get(index).then(element));
            }
        }
        return elements;
    }

    /** A bad value is refused now, since it would fail every statement of the profile's users. */
    private ProfileElement stored(ProfileElement given) {
        if (given.inherits()) {
            return ProfileElement.inheriting(catalog.require(EntityKind.SETTINGS_PROFILE, given.name())
                    .id()
                    .toString());
        }
        String name = given.name();
        QuerySettings.TABLE.requireKnown(name);
        if (given.value() != null) {
            Settings checked = QuerySettings.defaults().with(Map.of(name, given.value()));
            if (SecretMasking.areIn(checked.texts())) {
                throw new PenstockException(
                        ErrorCode.BAD_ARGUMENTS,
                        "A profile cannot hold the secret in " + name + ", since its users can read it");
            }
        }
        if (Stream.of(given.min(), given.max())
                .anyMatch(
                        bound -> bound != null && EffectiveProfile.number(bound).isEmpty())) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS, "The MIN and the MAX of setting " + name + " must be numbers");
        }
        return given;
    }
}
