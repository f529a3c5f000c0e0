//! Taking connections. `axum::serve` would let a client hold one for ever.

use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;

/// Ends once `stop` is cancelled and the requests under way are answered. A client has `patience` to send a
/// request's head, and to make room for more of a reply.
pub async fn serve(mut listener: TcpListener, router: Router, patience: Duration, stop: CancellationToken) {
    let (connections, mut http) = (GracefulShutdown::new(), http1::Builder::new());
    http.timer(TokioTimer::new()).header_read_timeout(patience);
    while let Some((socket, _)) = stop.run_until_cancelled(Listener::accept(&mut listener)).await {
        socket.set_nodelay(true).ok();
        let mut socket = TimeoutStream::new(socket);
        socket.set_write_timeout(Some(patience));
        let connection =
            http.serve_connection(TokioIo::new(Box::pin(socket)), TowerToHyperService::new(router.clone()));
        tokio::spawn(connections.watch(connection));
    }
    drop(listener);
    connections.shutdown().await;
}
