//! Runs the application's callbacks where they can call OpenCL: on a thread that holds none of the driver's locks and
//! that no command waits for.

use std::cell::RefCell;
use std::sync::LazyLock;

use crossbeam_channel::Sender;
use parking_lot::Mutex;

type Notification = Box<dyn FnOnce() + Send>;

static THREAD: LazyLock<Sender<Notification>> = LazyLock::new(|| {
    let (sender, receiver) = crossbeam_channel::unbounded::<Notification>();
    let builder = std::thread::Builder::new().name("scoria-callback".into()).stack_size(8 << 20);
    if let Err(error) = builder.spawn(move || receiver.into_iter().for_each(|notification| notification())) {
        warn!("callbacks will not be called, since their thread cannot start: {error}");
    }
    sender
});

thread_local! {
    static COLLECTED: RefCell<Option<Vec<Notification>>> = const { RefCell::new(None) };
}

/// Runs `notification` on the callback thread, after those posted before.
pub fn post(notification: impl FnOnce() + Send + 'static) {
    let _ = THREAD.send(Box::new(notification));
}

/// Runs `release`, and then the destructor callbacks of the objects that it destroyed. So an application that releases
/// an idle object has been called back by the time the call returns.
pub fn on_this_thread_after(release: impl FnOnce()) {
    // A thread that is ending has no thread-local storage left, and posts its callbacks.
    let _ = COLLECTED.try_with(|collected| collected.replace(Some(Vec::new())));
    release();
    for notification in COLLECTED.try_with(RefCell::take).into_iter().flatten().flatten() {
        notification();
    }
}

/// An object's destructor callbacks. Dropping it calls them, last first.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<Notification>>);

impl Destructors {
    pub fn add(&self, callback: impl FnOnce() + Send + 'static) {
        self.0.lock().push(Box::new(callback));
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        let callbacks = self.0.get_mut();
        callbacks.reverse();
        let _ = COLLECTED.try_with(|collected| collected.borrow_mut().as_mut().map(|list| list.append(callbacks)));
        callbacks.drain(..).for_each(post);
    }
}
