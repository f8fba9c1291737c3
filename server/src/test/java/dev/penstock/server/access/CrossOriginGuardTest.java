package dev.penstock.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.server.testing.Fixture;
import dev.penstock.server.testing.SecuredReplicas;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import javax.net.SocketFactory;
import org.eclipse.jetty.http.HttpFields;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CrossOriginGuardTest {
    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            Host: localhost:8123                                                     > 200
            Host: [::1]:8123                                                         > 200
            Host: a.localhost                                                        > 200
            Host: localhost:1|Origin: http://localhost:1|Sec-Fetch-Site: same-origin > 200
            Host: localhost|Sec-Fetch-Site: none|Sec-Fetch-Dest: document            > 200
            Host: rebound.example:8123                                               > 403
            Host: localhost.rebound.example                                          > 403
            Host: 127.0.0.1.rebound.example                                          > 403
            Host: rebound.example|Origin: http://rebound.example                     > 403
            Host: 0.0.0.0:8123                                                       > 403
            Host: localhost:1|Origin: http://localhost:2                             > 403
            Host: localhost|Origin: https://other.example                            > 403
            Host: localhost|Origin: null                                             > 403
            Host: localhost|Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: image         > 403
            Host: localhost|Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: document      > 403
            Host: localhost|Sec-Fetch-Site: same-site                                > 403
            Host: localhost:1|Referer: http://localhost:1/#sql                       > 200
            Host: localhost:1|Referer: http://other.example/a://localhost:1          > 403
            """)
    void aServerWithoutPasswordsAnswersOnlyItsOwnPages(String headers, int status) throws IOException {
        assertThat(answer(SocketFactory.getDefault(), Fixture.server().url(), "/?query=SELECT+1", headers))
                .startsWith("HTTP/1.1 " + status)
                .contains(status == 200 ? "\r\n\r\n1\n" : "(ACCESS_DENIED)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            Host: proxy.EXAMPLE:443                                             > 200
            Host: proxy.example|Origin: https://proxy.example                   > 200
            Host: localhost|Origin: https://portal.example                      > 200
            Host: localhost|Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: document > 200
            Host: localhost|Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: iframe   > 403
            Host: proxy.example|Origin: http://proxy.example                    > 403
            Host: localhost|Origin: https://portal.example:444                  > 403
            Host: portal.example                                                > 403
            """)
    void proxiesAreNamedInTheConfigAndALinkMayLeadToAnOpenRoute(String headers, int status) throws IOException {
        SecuredReplicas replicas = SecuredReplicas.get();

        assertThat(answer(replicas.trust().getSocketFactory(), replicas.url(0), "/", headers))
                .startsWith("HTTP/1.1 " + status);
    }

    @Test
    void beyondLoopbackAnyNameWillDoButNoOtherOrigin() throws IOException {
        CrossOriginGuard pages = new CrossOriginGuard(AccessConfig.LOCAL, InetAddress.getByName("0.0.0.0"));
        HttpFields.Mutable headers =
                HttpFields.build().put("Host", "db.example").put("Origin", "http://db.example");

        assertThatCode(() -> pages.check(headers, false, false)).doesNotThrowAnyException();
        assertThatThrownBy(() -> pages.check(headers.put("Origin", "http://other.example"), false, false))
                .hasMessageContaining("allowed_origins");
    }

    /** On a bare socket, since client libraries set Host themselves. */
    private static String answer(SocketFactory sockets, URI server, String target, String headers) throws IOException {
        try (Socket socket = sockets.createSocket(server.getHost(), server.getPort())) {
            String request = "GET " + target + " HTTP/1.1|" + headers + "|Connection: close||";
            socket.getOutputStream().write(request.replace("|", "\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
