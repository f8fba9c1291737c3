package dev.penstock.internal.meta.access;

import com.google.common.collect.Maps;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.base.access.ProfileElement;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.spi.ErrorCode;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The settings that a user's statements start with, and the constraints on changing them. */
public final class EffectiveProfile {
    private final AccessCatalog catalog;
    private final Map<String, ProfileElement> elements = new HashMap<>();
    private final Map<UUID, String> profiles = new LinkedHashMap<>();
    private final Settings settings;

    /** @param sources profiles, roles and the user. A later one overrides an earlier one */
    EffectiveProfile(AccessCatalog catalog, List<AccessEntity> sources) {
        this.catalog = catalog;
        sources.forEach(this::add);
        Map<String, String> values = new HashMap<>();
        elements.forEach(
                (name, element) -> Optional.ofNullable(element.value()).ifPresent(value -> values.put(name, value)));
        this.settings = QuerySettings.defaults().with(values);
    }

    /** A profile counts once, so profiles may inherit each other. */
    private void add(AccessEntity source) {
        if (source.kind() == EntityKind.SETTINGS_PROFILE
                && profiles.put(source.id(), source.name().name()) != null) {
            return;
        }
        for (ProfileElement element : source.settings()) {
            if (element.inherits()) {
                catalog.find(EntityKind.SETTINGS_PROFILE, UUID.fromString(element.name()))
                        .ifPresent(this::add);
            } else {
                elements.merge(element.name(), element, ProfileElement::then);
            }
        }
    }

    List<String> names() {
        return List.copyOf(profiles.values());
    }

    Settings settings() {
        return settings;
    }

    /** The profile's settings under those of a session. A value that was set before a constraint forbade it is dropped. */
    public Settings under(Settings session) {
        return elements.isEmpty()
                ? session
                : settings.with(Maps.filterEntries(
                        session.texts(),
                        entry -> violation(entry.getKey(), entry.getValue()).isEmpty()));
    }

    public Optional<ProfileElement> element(String setting) {
        return Optional.ofNullable(elements.get(setting));
    }

    /** Whether {@code readonly = 1} lets a statement give the setting this value. */
    public boolean allowsWhenReadOnly(String setting, String value) {
        return element(setting)
                .filter(element -> element.writability() == ProfileElement.Writability.CHANGEABLE_IN_READONLY
                        || keepsValue(setting, value))
                .isPresent();
    }

    void require(String setting, String value) {
        violation(setting, value).ifPresent(rule -> {
            throw new PenstockException(ErrorCode.SETTING_CONSTRAINT_VIOLATION, "Setting " + setting + " " + rule);
        });
    }

    private Optional<String> violation(String setting, String value) {
        ProfileElement element = elements.get(setting);
        if (element == null || keepsValue(setting, value)) {
            return Optional.empty();
        }
        if (element.writability() == ProfileElement.Writability.CONST || isFrozenByReadOnly(setting, value)) {
            return Optional.of("should not be changed");
        }
        Optional<BigDecimal> number = number(value);
        if (element.min() != null
                && number.filter(given -> given.compareTo(number(element.min()).orElseThrow()) >= 0)
                        .isEmpty()) {
            return Optional.of("shouldn't be less than " + element.min());
        }
        // For a limit, 0 means none, which is more than any maximum.
        Optional<BigDecimal> bounded = number.filter(given -> given.signum() != 0 || !setting.startsWith("max_"));
        if (element.max() != null
                && bounded.filter(given -> given.compareTo(number(element.max()).orElseThrow()) <= 0)
                        .isEmpty()) {
            return Optional.of("shouldn't be greater than " + element.max());
        }
        return Optional.empty();
    }

    /** Requests are refused before this. It stops the SETTINGS of a subquery, and what a session had set earlier. */
    private boolean isFrozenByReadOnly(String setting, String value) {
        long level = settings.get(QuerySettings.READ_ONLY);
        return setting.equals(QuerySettings.READ_ONLY.name())
                ? level > 0 && !value.equals("1")
                : level == 1 && !allowsWhenReadOnly(setting, value);
    }

    private boolean keepsValue(String setting, String value) {
        String own = settings.texts().get(setting);
        return own != null
                && (own.equals(value)
                        || number(own)
                                .flatMap(old -> number(value).filter(given -> given.compareTo(old) == 0))
                                .isPresent());
    }

    /** Reads a setting's value as a number, if it is one. */
    public static Optional<BigDecimal> number(@Nullable String value) {
        String text = String.valueOf(value)
                .toLowerCase(Locale.ROOT)
                .replace("true", "1")
                .replace("false", "0");
        return text.matches("-?[0-9]{1,20}(\\.[0-9]{0,20})?")
                ? Optional.of(new BigDecimal(text))
                : Setting.wholeNumber(String.valueOf(value)).map(BigDecimal::new);
    }
}
