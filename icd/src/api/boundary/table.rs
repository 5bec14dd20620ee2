//! The macros that turn the table of entry points into C functions, exported symbols and the dispatch table.

/// Declares entry points. A line gives the name, the parameters, what C gets back, and the function behind it:
///
/// - `-> status` returns the error code, `-> created` returns a pointer and adds an `errcode_ret` parameter,
///   `-> pointer` returns a pointer or null, and `-> nothing` is `void`;
/// - `-> recorded` adds the parameters of a `clCommand*KHR` around the others, for a function that enqueues;
/// - a parameter is a C type, or stands for a run of C parameters that the function gets as one value: `[T]` is a
///   `List`, `#answer` an `Answer`, `#results(T)` `Results`, `#callback(F)` a `Callback`, `#order` an `Order`, and
///   `#pitches` a row pitch and a slice pitch;
/// - `#skip(T, U)` are parameters that the function does not get.
///
/// Those in `dispatched` fill the loader's table. Those in `extensions` are only found by name.
macro_rules! entry_points {
    (
        dispatched { $($name:ident $parameters:tt -> $result:ident = $function:expr;)+ }
        extensions { $($extra:ident $extra_parameters:tt -> $extra_result:ident = $extra_function:expr;)+ }
    ) => {
        $(entry_point!(@parse [$name $result $function] [] [] $parameters);)+
        $(entry_point!(@parse [$extra $extra_result $extra_function] [] [] $extra_parameters);)+

        /// `opencl-sys` declares the table with the C calling convention and without some parameters' types.
        #[allow(clippy::missing_transmute_annotations)]
        static DISPATCH: cl_icd::cl_icd_dispatch = cl_icd::cl_icd_dispatch {
            // SAFETY: only the loader calls through the table, with the signatures of the OpenCL headers.
            $($name: unsafe { std::mem::transmute($name as *const c_void) },)+
        };

        /// The entry point called `name`, or null.
        pub fn find(name: &[u8]) -> *mut c_void {
            let functions = [
                $((stringify!($name), $name as *mut c_void),)+
                $((stringify!($extra), $extra as *mut c_void),)+
            ];
            functions.iter().find(|entry| entry.0.as_bytes() == name).map_or(std::ptr::null_mut(), |entry| entry.1)
        }
    };
}

/// Takes one parameter a step, gathering the C parameters and the function's arguments. Names from different steps are
/// distinct, by hygiene.
macro_rules! entry_point {
    (@parse $head:tt [$($c:tt)*] [$($rust:tt)*] (#answer)) => {
        entry_point!(@parse $head
            [$($c)* (capacity: usize) (value: *mut c_void) (size: Out<usize>)]
            [$($rust)* (Answer::new(capacity, value, size))] ());
    };
    (@parse $head:tt [$($c:tt)*] [$($rust:tt)*] (#order)) => {
        entry_point!(@parse $head
            [$($c)* (count: cl_uint) (events: In<Handle<Event>>) (event: Out<Handle<Event>>)]
            [$($rust)* (Order::new(List::new(count, events), event))] ());
    };
    (@parse $head:tt [$($c:tt)*] [$($rust:tt)*] (#results($element:ty))) => {
        entry_point!(@parse $head
            [$($c)* (capacity: cl_uint) (elements: Out<$element>) (count: Out<cl_uint>)]
            [$($rust)* (Results::new(capacity, elements, count))] ());
    };
    (@parse $head:tt [$($c:tt)*] [$($rust:tt)*] (#callback($function:ty) $(, $($rest:tt)+)?)) => {
        entry_point!(@parse $head
            [$($c)* (function: Option<$function>) (data: *mut c_void)]
            [$($rust)* (Callback::new(function, data))] ($($($rest)+)?));
    };
    (@parse $head:tt [$($c:tt)*] [$($rust:tt)*] (#pitches $(, $($rest:tt)+)?)) => {
        entry_point!(@parse $head [$($c)* (row: usize) (slice: usize)] [$($rust)* ([row, slice])] ($($($rest)+)?));
    };
    (@parse $head:tt [$($c:tt)*] $rust:tt (#skip($($type:ty),+) $(, $($rest:tt)+)?)) => {
        entry_point!(@skip $head [$($c)*] $rust [$($type),+] ($($($rest)+)?));
    };
    (@parse $head:tt [$($c:tt)*] [$($rust:tt)*] ([$element:ty] $(, $($rest:tt)+)?)) => {
        entry_point!(@parse $head
            [$($c)* (count: cl_uint) (elements: In<$element>)]
            [$($rust)* (List::new(count, elements))] ($($($rest)+)?));
    };
    (@parse $head:tt [$($c:tt)*] [$($rust:tt)*] ($type:ty $(, $($rest:tt)+)?)) => {
        entry_point!(@parse $head [$($c)* (value: $type)] [$($rust)* (value)] ($($($rest)+)?));
    };
    (@skip $head:tt [$($c:tt)*] $rust:tt [$type:ty $(, $more:ty)*] $rest:tt) => {
        entry_point!(@skip $head [$($c)* (_skipped: $type)] $rust [$($more),*] $rest);
    };
    (@skip $head:tt $c:tt $rust:tt [] $rest:tt) => {
        entry_point!(@parse $head $c $rust $rest);
    };

    (@parse [$name:ident status $function:expr] $c:tt $rust:tt ()) => {
        entry_point!(@define $name $c -> cl_int {
            call(stringify!($name), entry_point!(@subject $rust), entry_point!(@body $function, $rust)).1
        });
    };
    (@parse [$name:ident created $function:expr] [$($c:tt)*] $rust:tt ()) => {
        entry_point!(@define $name [$($c)* (code: Out<cl_int>)] -> *mut c_void {
            create(stringify!($name), entry_point!(@subject $rust), code, entry_point!(@body $function, $rust))
        });
    };
    (@parse [$name:ident recorded $function:expr] [$($c:tt)*] [$(($argument:expr))*] ()) => {
        entry_point!(@define $name [
            (buffer: Handle<CommandBuffer>) (queue: Handle<Queue>) (properties: In<cl_properties>) $($c)*
            (count: cl_uint) (waits: In<cl_uint>) (sync_point: Out<cl_uint>) (mutable_handle: *mut c_void)
        ] -> cl_int {
            let waits = List::new(count, waits);
            let recorded = command_buffer::Recorded { buffer, queue, properties, waits, sync_point, mutable_handle };
            call(stringify!($name), buffer, || recorded.add(|queue, order| $function(queue, $($argument,)* order))).1
        });
    };
    (@parse [$name:ident pointer $function:expr] $c:tt $rust:tt ()) => {
        entry_point!(@define $name $c -> *mut c_void {
            let (pointer, _) = call(stringify!($name), entry_point!(@subject $rust), entry_point!(@body $function, $rust));
            pointer.unwrap_or_default()
        });
    };
    (@parse [$name:ident nothing $function:expr] $c:tt $rust:tt ()) => {
        entry_point!(@define $name $c -> () {
            call::<()>(stringify!($name), entry_point!(@subject $rust), entry_point!(@body $function, $rust));
        });
    };

    (@subject [($first:expr) $($rest:tt)*]) => { $first };
    (@subject []) => { () };
    (@body $function:expr, [$(($argument:expr))*]) => { || $function($($argument),*) };

    // The loader exports the same names, and the dynamic linker would bind a reference to an exported symbol to the
    // loader's, which dispatches here again. So the table points at private functions, which the exported ones call.
    (@define $name:ident [$(($parameter:ident: $type:ty))*] -> $result:ty { $($body:tt)+ }) => {
        #[inline(never)]
        #[allow(non_snake_case, unused_unsafe, clippy::redundant_closure)]
        unsafe extern "system" fn $name($($parameter: $type),*) -> $result {
            // SAFETY: the table groups parameters as the specification does, and the application keeps its rules.
            unsafe { $($body)+ }
        }

        const _: () = {
            #[unsafe(export_name = stringify!($name))]
            unsafe extern "system" fn exported($($parameter: $type),*) -> $result {
                // SAFETY: the same contract.
                unsafe { $name($($parameter),*) }
            }
        };
    };
}
