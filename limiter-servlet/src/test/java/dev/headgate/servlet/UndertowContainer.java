package dev.headgate.servlet;

import io.undertow.Handlers;
import io.undertow.Undertow;
import io.undertow.UndertowOptions;
import io.undertow.security.idm.Account;
import io.undertow.security.idm.Credential;
import io.undertow.security.idm.IdentityManager;
import io.undertow.security.idm.PasswordCredential;
import io.undertow.server.HttpHandler;
import io.undertow.servlet.Servlets;
import io.undertow.servlet.api.DeploymentInfo;
import io.undertow.servlet.api.DeploymentManager;
import io.undertow.servlet.api.ServletContainerInitializerInfo;
import io.undertow.servlet.util.ImmediateInstanceFactory;
import jakarta.servlet.ServletContainerInitializer;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.Principal;
import java.util.Set;
import org.xnio.Options;

/** Undertow 2.3. */
final class UndertowContainer implements Container {
    private boolean rewriting;

    @Override
    public void rewriteAddresses() {
        rewriting = true;
    }

    @Override
    public Running start(String contextPath, ServletContainerInitializer application) throws Exception {
        String prefix = contextPath.isEmpty() ? "/" : contextPath;
        DeploymentInfo deployment = Servlets.deployment()
                .setDeploymentName("test")
                .setClassLoader(getClass().getClassLoader())
                .setContextPath(prefix)
                .setEagerFilterInit(true)
                .setLoginConfig(Servlets.loginConfig("BASIC", "test"))
                .setIdentityManager(new Users())
                .addErrorPage(Servlets.errorPage(ERROR_PAGE))
                .addServletContainerInitializer(new ServletContainerInitializerInfo(
                        application.getClass(), new ImmediateInstanceFactory<>(application), Set.of()));
        DeploymentManager manager = Servlets.newContainer().addDeployment(deployment);
        manager.deploy();
        HttpHandler handler = rewriting ? Handlers.proxyPeerAddress(manager.start()) : manager.start();
        Undertow server = Undertow.builder()
                .addHttpListener(0, "127.0.0.1")
                .setIoThreads(1)
                .setWorkerThreads(THREADS)
                .setSocketOption(Options.BACKLOG, BACKLOG)
                .setServerOption(UndertowOptions.MAX_ENTITY_SIZE, -1L)
                .setHandler(Handlers.path().addPrefixPath(prefix, handler))
                .build();
        server.start();
        int port = ((InetSocketAddress) server.getListenerInfo().get(0).getAddress()).getPort();
        return new Running(port, () -> {
            server.stop();
            manager.stop();
            manager.undeploy();
        });
    }

    @Override
    public Running deploy(String contextPath, Path webapp) {
        throw new UnsupportedOperationException("Undertow does not read web.xml");
    }

    private record User(String name) implements Account {
        @Override
        public Principal getPrincipal() {
            return () -> name;
        }

        @Override
        public Set<String> getRoles() {
            return Set.of(ROLE);
        }
    }

    private static final class Users implements IdentityManager {
        @Override
        public Account verify(Account account) {
            return account;
        }

        @Override
        public Account verify(String name, Credential credential) {
            String password = new String(((PasswordCredential) credential).getPassword());
            return USERS.contains(name) && password.equals(name) ? new User(name) : null;
        }

        @Override
        public Account verify(Credential credential) {
            return null;
        }
    }
}
