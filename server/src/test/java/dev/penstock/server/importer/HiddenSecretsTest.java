package dev.penstock.server.importer;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class HiddenSecretsTest {
    @Test
    void eachValueIsAskedForByNameAndStaysText() throws IOException {
        Map<String, String> values =
                Map.of("d.URL", "a$1", "d.VALUE", "it's", "d.VALUE.2", "\\", "d.kafka.sasl_password", "it's long");
        HiddenSecrets hidden = new HiddenSecrets(name -> Optional.ofNullable(values.get(name)));

        String filled = hidden.fill(
                "d",
                "`'` URL 'http://me:[HIDDEN]@h' NAME 'a\\'' VALUE '[HIDDEN]' VALUE '[HIDDEN]' `kafka.sasl_password` = '[HIDDEN]'");

        assertThat(filled)
                .isEqualTo(
                        "`'` URL 'http://me:a$1@h' NAME 'a\\'' VALUE 'it\\'s' VALUE '\\\\' `kafka.sasl_password` = 'it\\'s long'");
        assertThat(hidden.hideIn("Bad: it's long, 'it\\'s'")).isEqualTo("Bad: [HIDDEN], '[HIDDEN]'");
    }
}
