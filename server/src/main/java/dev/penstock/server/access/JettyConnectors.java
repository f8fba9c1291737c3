package dev.penstock.server.access;

import java.io.IOException;
import java.net.BindException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.DetectorConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.HostPort;

/** Sets up Jetty's listening ports, with or without TLS, for clients and for peers. */
public final class JettyConnectors {
    private static final int INPUT_BUFFER_BYTES = 64 << 10;

    private JettyConnectors() {}

    /** Adds a connector that speaks only HTTPS if there is a certificate, and else HTTP. It is not yet bound. */
    public static ServerConnector add(Server server, HttpConfiguration configuration, TlsFiles tls) throws IOException {
        configuration.setSendServerVersion(false);
        HttpConnectionFactory http = new HttpConnectionFactory(configuration);
        http.setInputBufferSize(INPUT_BUFFER_BYTES);
        List<ConnectionFactory> protocols = new ArrayList<>(List.of(http));
        tls.forServer().ifPresent(secrets -> {
            // Plain HTTP is still parsed, so that its sender can be told to use HTTPS.
            protocols.add(0, new DetectorConnectionFactory(new SslConnectionFactory(secrets, http.getProtocol())));
            // Whether the certificate fits the name that was called is for the caller to judge.
            configuration.addCustomizer(new SecureRequestCustomizer(false));
            configuration.addCustomizer((request, responseHeaders) -> requireSecure(request));
        });
        ServerConnector connector = new ServerConnector(server, 1, 1, protocols.toArray(ConnectionFactory[]::new));
        server.addConnector(connector);
        return connector;
    }

    /** Takes the connector's port. The error is made of the failure, the system's reason and the advice. */
    public static void bind(ServerConnector connector, String failure, String advice) throws BindException {
        try {
            connector.open();
        } catch (IOException e) {
            throw new BindException(
                    failure + ": " + Objects.requireNonNullElse(e.getCause(), e).getMessage() + ". " + advice);
        }
    }

    public static URI url(ServerConnector connector) {
        String scheme = connector.getConnectionFactory(DetectorConnectionFactory.class) == null ? "http" : "https";
        return URI.create(
                scheme + "://" + HostPort.normalizeHost(connector.getHost()) + ":" + connector.getLocalPort());
    }

    private static Request requireSecure(Request request) {
        if (!request.getConnectionMetaData().getConnection().getEndPoint().isSecure()) {
            throw new HttpException.RuntimeException(
                    HttpStatus.BAD_REQUEST_400, "This port speaks only HTTPS. Start the URL with https://");
        }
        return request;
    }
}
