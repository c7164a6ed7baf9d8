// frepl notebook 1 --target=mk2

// %% [properties] "due date"={"week":3}
//

// %% [markdown]
// # Homework
//
// Centre the **rows**:
//
//     x - mean

// %% [markdown]
// \%% is no marker, nor \%%
// \\%% this

// %% the data tags=["set up"]
const y = fr.ones([4])
:tiles y

// %% [markdown] title="odd [markdown] n=1"
// Not run:
//
// ```js
// nope()
// ```

// %% [markdown] attachments={"a":{"image/png":"AA=="}}
// ![](attachment:a)

// %% [raw]
// \newpage

// %%
const fence = "\
```"
