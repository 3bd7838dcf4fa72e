;;; fc-lsp.el --- Find code by what it does  -*- lexical-binding: t; -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "29.1"))
;; Keywords: matching, tools
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; `fc-lsp-search', `fc-lsp-deep-search' and `fc-lsp-related' ask the
;; fc-lsp language server and offer its hits, best first, through
;; `completing-read'.  Each project gets a connection of its own, so
;; Eglot and lsp-mode keep their servers.

;;; Code:

(require 'cl-lib)
(require 'jsonrpc)
(require 'map)
(require 'project)
(require 'url-util)
(require 'xref)

;;;; Options

(defgroup fc-lsp nil
  "Find code by what it does."
  :group 'tools
  :prefix "fc-lsp-")

(defcustom fc-lsp-command '("fc-lsp")
  "The server's program and its arguments.
Only the global value counts, so a project cannot choose the program."
  :type '(repeat string)
  :risky t)

(defcustom fc-lsp-limit 20
  "How many hits to ask for."
  :type 'natnum)

(defcustom fc-lsp-settings nil
  "Server settings, as a plist such as (:exclude [\"vendor\"]).
A server reads them when it starts; see `fc-lsp-shutdown'."
  :type 'plist)

(defface fc-lsp-local '((t :inherit shadow))
  "Face for the rank, and for the label of a local hit.")

(defface fc-lsp-deep '((t :inherit font-lock-keyword-face))
  "Face for the label of a hit that deep search found.")

(defface fc-lsp-path '((t :inherit font-lock-string-face))
  "Face for the path and line of a hit.")

;;;; Text

(defun fc-lsp--uri (file)
  "Return the URI of FILE."
  (concat (if (string-prefix-p "/" file) "file://" "file:///")
          (mapconcat #'url-hexify-string (split-string (directory-file-name file) "/") "/")))

(defun fc-lsp--unicode (text)
  "Return TEXT without the raw bytes that JSON cannot hold."
  (replace-regexp-in-string "[^\0-\ud7ff\ue000-\U0010ffff]" "\ufffd" text t t))

(defun fc-lsp--printable (text)
  "Return TEXT as one line, without characters that control its display."
  (replace-regexp-in-string
   "[\0-\x1f\x7f\u0080-\u009f\u2028-\u202e\u2066-\u2069]" "\ufffd"
   (string-replace "\t" " " text) t t))

(defun fc-lsp--say (text)
  "Show TEXT in the echo area."
  (message "fc-lsp: %s" (fc-lsp--printable text)))

(defun fc-lsp--fail (text)
  "End the command with TEXT as its error."
  (user-error "%s" (concat "fc-lsp: " (fc-lsp--printable text))))

;;;; Connections

(defclass fc-lsp--connection (jsonrpc-process-connection)
  ((ready :initform nil :documentation "Whether it is initialized.")
   (documents :initform nil
              :documentation "Alist of URI and the buffer state last sent."))
  :documentation "The connection to one project's server.")

(defvar fc-lsp--connections nil
  "Alist of project root and connection.")

(defvar fc-lsp--work nil
  "The servers' work in progress, newest first.
Each element is ((CONNECTION . TOKEN) TITLE MESSAGE).")

(defconst fc-lsp--stopped
  "The server stopped.  Search again to restart it, or run \"fc-lsp doctor\" in a shell"
  "What to say when a server dies.")

(defun fc-lsp--root ()
  "Return the root of the current project, or else the current folder."
  (when (file-remote-p default-directory)
    (fc-lsp--fail "Remote folders cannot be searched"))
  (let ((project (project-current)))
    (file-name-as-directory
     (expand-file-name (if project (project-root project) default-directory)))))

(defun fc-lsp--wait (predicate)
  "Show progress until PREDICATE is true.  The user can quit."
  (let ((message-log-max nil) shown)
    (while (not (funcall predicate))
      (let ((activity (fc-lsp--activity)))
        (when (and activity (not (equal activity shown)))
          (fc-lsp--say (setq shown activity))))
      (accept-process-output nil 0.02))
    (when shown (message nil))))

(defun fc-lsp--error-text (connection failure)
  "Return words for FAILURE, the error of a request on CONNECTION."
  (if (jsonrpc-running-p connection) (plist-get failure :message) fc-lsp--stopped))

(defun fc-lsp--initialize (connection root)
  "Begin the handshake of CONNECTION for the folder ROOT."
  (jsonrpc-async-request
   connection :initialize
   `( :processId ,(emacs-pid)
      :clientInfo (:name "fc-lsp.el")
      :rootUri ,(fc-lsp--uri root)
      :initializationOptions ,(plist-put (copy-sequence fc-lsp-settings)
                                         :workspaceSymbols :json-false)
      ;; In UTF-32 a column is a character, as in a buffer.
      :capabilities ( :general (:positionEncodings ["utf-32"])
                      :window ( :workDoneProgress t
                                :showMessage ,(make-hash-table))))
   :timeout nil
   :success-fn (lambda (_)
                 (jsonrpc-notify connection :initialized (make-hash-table))
                 (setf (slot-value connection 'ready) t))))

(defun fc-lsp--start (root)
  "Start a server for the folder ROOT and return its connection."
  (let ((command (default-value 'fc-lsp-command))
        ;; In the project, "python -m fc_lsp" would import the project's files.
        (default-directory "~/")
        (name (format "fc-lsp %s" (abbreviate-file-name root))))
    (unless (executable-find (car command))
      (fc-lsp--fail
       (format "%S was not found.  Install it, or set fc-lsp-command" (car command))))
    (let ((connection
           (apply
            #'make-instance 'fc-lsp--connection
            :name name
            :request-dispatcher #'fc-lsp--on-request
            :notification-dispatcher #'fc-lsp--on-notification
            :on-shutdown #'fc-lsp--on-exit
            :process (lambda ()
                       (make-process
                        :name name :command command :noquery t
                        :connection-type 'pipe :coding 'utf-8-emacs-unix
                        :stderr (get-buffer-create (format "*%s stderr*" name))))
            ;; The log of messages would hold whole buffers.
            (if (slot-exists-p 'fc-lsp--connection '-events-buffer-config)
                '(:events-buffer-config (:size 0))
              '(:events-buffer-scrollback-size 0)))))
      (setf (alist-get root fc-lsp--connections nil nil #'equal) connection)
      (add-hook 'after-save-hook #'fc-lsp--after-save)
      (add-to-list 'mode-line-misc-info '(fc-lsp--work (:eval (fc-lsp--mode-line))))
      (fc-lsp--initialize connection root)
      connection)))

(defun fc-lsp--connect (root)
  "Return the connection for ROOT, started if need be and told of unsaved text."
  (let ((connection (cdr (assoc root fc-lsp--connections))))
    (unless (and connection (jsonrpc-running-p connection))
      (setq connection (fc-lsp--start root)))
    (fc-lsp--wait (lambda () (or (slot-value connection 'ready)
                                 (not (jsonrpc-running-p connection)))))
    (unless (jsonrpc-running-p connection)
      (fc-lsp--fail fc-lsp--stopped))
    (fc-lsp--sync connection)
    connection))

(defun fc-lsp--on-exit (connection)
  "Forget CONNECTION, whose server has ended."
  (setq fc-lsp--work (cl-remove connection fc-lsp--work :key #'caar))
  (force-mode-line-update t)
  (when (rassq connection fc-lsp--connections)
    (setq fc-lsp--connections (rassq-delete-all connection fc-lsp--connections))
    (fc-lsp--say fc-lsp--stopped)))

(defun fc-lsp--call (method params)
  "Send METHOD with PARAMS to this project's server and return the result."
  (let ((connection (fc-lsp--connect (fc-lsp--root))) answer failure)
    (jsonrpc-async-request connection method params
                           :timeout nil
                           :success-fn (lambda (result) (setq answer (list result)))
                           :error-fn (lambda (err) (setq failure err)))
    (fc-lsp--wait (lambda () (or answer failure)))
    (when failure
      (fc-lsp--fail (fc-lsp--error-text connection failure)))
    (car answer)))

;;;; Unsaved text

(defconst fc-lsp--max-buffer-size 16000000
  "The most that the server's max_file_bytes can be set to.")

(defun fc-lsp--local-file ()
  "Return the name of the current buffer's file, unless that is remote."
  (let ((file (buffer-file-name (buffer-base-buffer))))
    (and file (not (file-remote-p file)) (expand-file-name file))))

(defun fc-lsp--send-buffer (connection uri opened)
  "Send the current buffer's text as URI on CONNECTION.
OPENED says that the server already has a version of it."
  (let ((document `(:uri ,uri :version ,(buffer-chars-modified-tick)))
        (text (fc-lsp--unicode
               (save-restriction
                 (widen)
                 (buffer-substring-no-properties (point-min) (point-max))))))
    (if opened
        (jsonrpc-notify connection :textDocument/didChange
                        `(:textDocument ,document :contentChanges [(:text ,text)]))
      (jsonrpc-notify connection :textDocument/didOpen
                      `(:textDocument (,@document :languageId "" :text ,text))))))

(defun fc-lsp--sync (connection)
  "Give CONNECTION the text of modified buffers, and take back that of others."
  (let ((sent (slot-value connection 'documents)) unsaved)
    (dolist (buffer (buffer-list))
      (with-current-buffer buffer
        (when (and buffer-file-name (buffer-modified-p) (fc-lsp--local-file)
                   (<= (buffer-size) fc-lsp--max-buffer-size))
          (let* ((uri (fc-lsp--uri (fc-lsp--local-file)))
                 (document (list uri buffer (buffer-chars-modified-tick))))
            (push document unsaved)
            (unless (member document sent)
              (fc-lsp--send-buffer connection uri (assoc uri sent)))))))
    (pcase-dolist (`(,uri) sent)
      (unless (assoc uri unsaved)
        (jsonrpc-notify connection :textDocument/didClose `(:textDocument (:uri ,uri)))))
    (setf (slot-value connection 'documents) unsaved)))

(defun fc-lsp--after-save ()
  "Let the next search see this save without waiting for the file watcher."
  (when-let* ((file (fc-lsp--local-file)))
    (pcase-dolist (`(,_ . ,connection) fc-lsp--connections)
      (when (and (slot-value connection 'ready) (jsonrpc-running-p connection))
        (jsonrpc-notify connection :textDocument/didSave
                        `(:textDocument (:uri ,(fc-lsp--uri file))))))))

;;;; Searches

(cl-defstruct (fc-lsp--job (:constructor fc-lsp--make-job) (:copier nil))
  "One search.  Its RESULT may be the local hits of a deep search that goes on."
  root title query connection token result failure)

(defvar fc-lsp--running nil
  "The searches that have not ended.")

(defvar fc-lsp--last nil
  "The search that `fc-lsp-resume' and `fc-lsp-export' show.")

(defvar fc-lsp--choosing nil
  "(JOB . DEPTH) while the minibuffer at DEPTH offers the hits of JOB.")

(defvar fc-lsp--awaited nil
  "The search whose first answer a command is waiting for.")

(defun fc-lsp--hits (job)
  "Return the hits of JOB, best first."
  (append (plist-get (fc-lsp--job-result job) :hits) nil))

(defun fc-lsp--notices (job)
  "Return the notices of JOB as one text, or nil."
  (when-let* ((notices (append (plist-get (fc-lsp--job-result job) :notices) nil)))
    (mapconcat (lambda (notice) (plist-get notice :message)) notices " ")))

(defun fc-lsp--stop (job)
  "Cancel JOB if it is running."
  (when (memq job fc-lsp--running)
    (setq fc-lsp--running (delq job fc-lsp--running))
    (jsonrpc-notify (fc-lsp--job-connection job) :window/workDoneProgress/cancel
                    `(:token ,(fc-lsp--job-token job)))))

(defun fc-lsp--finish (job result failure)
  "End JOB with RESULT or the text FAILURE, taking the user nowhere."
  (when (memq job fc-lsp--running)
    (setq fc-lsp--running (delq job fc-lsp--running))
    (setf (fc-lsp--job-failure job) failure)
    (when result (setf (fc-lsp--job-result job) result))
    (cond
     ((eq job fc-lsp--awaited))
     ((and (equal fc-lsp--choosing (cons job (minibuffer-depth)))
           (minibufferp (window-buffer) t))
      (throw 'fc-lsp--outdated
             (with-current-buffer (window-buffer) (minibuffer-contents-no-properties))))
     (failure (fc-lsp--say failure))
     (t (setq fc-lsp--last job)
        (fc-lsp--say (format "Deep search ended.  %s shows its hits.  %s"
                             (substitute-command-keys "\\[fc-lsp-resume]")
                             (or (fc-lsp--notices job) "")))))))

(defun fc-lsp--run (root title method params)
  "In the folder ROOT, ask METHOD with PARAMS and offer the hits under TITLE."
  (let* ((connection (fc-lsp--connect root))
         (token (symbol-name (gensym "fc-lsp.el/")))
         (job (fc-lsp--make-job :root root :title title :query (plist-get params :query)
                                :connection connection :token token)))
    (push job fc-lsp--running)
    (jsonrpc-async-request
     connection method
     `(,@params :limit ,fc-lsp-limit :wait t :workDoneToken ,token
                :partialResultToken ,(concat token "/hits"))
     :timeout nil
     :success-fn (lambda (result) (fc-lsp--finish job result nil))
     ;; A server's death is reported from a sentinel, which must not be thrown out of.
     :error-fn (lambda (failure)
                 (run-at-time 0 nil #'fc-lsp--finish job nil
                              (fc-lsp--error-text connection failure))))
    (unwind-protect
        (let ((fc-lsp--awaited job))
          (fc-lsp--wait (lambda () (or (fc-lsp--job-result job) (fc-lsp--job-failure job)))))
      (unless (fc-lsp--job-result job) (fc-lsp--stop job)))
    (unless (fc-lsp--job-result job)
      (fc-lsp--fail (fc-lsp--job-failure job)))
    (fc-lsp--choose (setq fc-lsp--last job))))

(defun fc-lsp--search (root query deep)
  "Search the folder ROOT for QUERY, also with the remote model if DEEP."
  (when deep (mapc #'fc-lsp--stop (copy-sequence fc-lsp--running)))
  (fc-lsp--run root query :fc/search
               `(:query ,(fc-lsp--unicode query) :mode ,(if deep "hybrid" "local"))))

;;;; What the server sends unasked

(defun fc-lsp--activity ()
  "Return the newest work in progress as text, or nil."
  (pcase (car fc-lsp--work)
    (`(,_ ,title ,detail) (if detail (format "%s: %s" title detail) (concat title "...")))))

(defun fc-lsp--mode-line ()
  "Return the work in progress as a mode line construct."
  (format "[fc %s] " (string-replace "%" "%%" (fc-lsp--printable (fc-lsp--activity)))))

(defun fc-lsp--on-progress (connection token value)
  "Take VALUE, the progress or early hits that CONNECTION sent under TOKEN."
  (let ((key (cons connection token)))
    (pcase (plist-get value :kind)
      ("begin" (push (list key (plist-get value :title) nil) fc-lsp--work))
      ("report" (when-let* ((work (assoc key fc-lsp--work)))
                  (setf (nth 2 work) (plist-get value :message))))
      ("end" (setq fc-lsp--work (assoc-delete-all key fc-lsp--work)))
      (_ (dolist (job fc-lsp--running)
           (when (equal token (concat (fc-lsp--job-token job) "/hits"))
             (setf (fc-lsp--job-result job) value))))))
  (force-mode-line-update t))

(defun fc-lsp--on-notification (connection method params)
  "Handle the notification METHOD with PARAMS from CONNECTION."
  (pcase method
    ('$/progress
     (fc-lsp--on-progress connection (plist-get params :token) (plist-get params :value)))
    ('window/showMessage
     (fc-lsp--say (string-remove-prefix "fc-lsp: " (plist-get params :message))))))

(defun fc-lsp--ask-consent (question)
  "Return non-nil if the user agrees to QUESTION.  Quitting means no."
  (let ((enable-recursive-minibuffers t)
        (max-mini-window-height 1.0))
    (condition-case nil
        (yes-or-no-p (string-fill (concat (fc-lsp--printable question) "  Allow?")
                                  (- (frame-width) 2)))
      (quit nil))))

(defun fc-lsp--on-request (_connection method params)
  "Answer the server's request METHOD with PARAMS."
  (pcase method
    ('window/workDoneProgress/create nil)
    ('window/showMessageRequest
     (and (fc-lsp--ask-consent (plist-get params :message)) '(:title "Allow")))
    (_ (jsonrpc-error :code -32601 :message "Method not found"))))

;;;; Hits

(cl-defstruct (fc-lsp--place (:constructor fc-lsp--make-place) (:copier nil))
  "A hit, which is also an xref location.  LINE counts from 1, COLUMN from 0."
  rank deep title path file line column)

(defun fc-lsp--places (job)
  "Return the hits of JOB as places, best first."
  (seq-map-indexed
   (lambda (hit index)
     (let ((start (map-nested-elt hit '(:selectionRange :start))))
       (fc-lsp--make-place
        :rank (1+ index)
        :deep (equal (plist-get hit :source) "remote")
        :title (fc-lsp--printable (plist-get hit :title))
        :path (fc-lsp--printable (plist-get hit :path))
        :file (concat (fc-lsp--job-root job) (plist-get hit :path))
        :line (1+ (plist-get start :line))
        :column (plist-get start :character))))
   (fc-lsp--hits job)))

(defun fc-lsp--summary (place)
  "Return the source and title of PLACE."
  (concat (if (fc-lsp--place-deep place)
              (propertize "deep  " 'face 'fc-lsp-deep)
            (propertize "local " 'face 'fc-lsp-local))
          (fc-lsp--place-title place)))

(defun fc-lsp--row (place)
  "Return PLACE as a completion candidate."
  (concat (propertize (format "%2d " (fc-lsp--place-rank place)) 'face 'fc-lsp-local)
          (string-pad (fc-lsp--summary place) 36) "  "
          (propertize (format "%s:%d" (fc-lsp--place-path place) (fc-lsp--place-line place))
                      'face 'fc-lsp-path)))

(cl-defmethod xref-location-marker ((place fc-lsp--place))
  "Visit the file of PLACE and return a marker at it."
  (xref-location-marker
   (xref-make-file-location
    (fc-lsp--place-file place) (fc-lsp--place-line place) (fc-lsp--place-column place))))

(cl-defmethod xref-location-group ((place fc-lsp--place))
  "Give PLACE a group of its own, since grouping by file would lose the order."
  (format "%d. %s" (fc-lsp--place-rank place) (fc-lsp--place-path place)))

(cl-defmethod xref-location-line ((place fc-lsp--place))
  "Return the line of PLACE."
  (fc-lsp--place-line place))

(defun fc-lsp--jump (place)
  "Go to PLACE, leaving a way back for `xref-go-back'."
  (let ((marker (xref-location-marker place)))
    (xref-push-marker-stack)
    (deactivate-mark)
    (pop-to-buffer-same-window (marker-buffer marker))
    (unless (<= (point-min) marker (point-max)) (widen))
    (goto-char marker)
    (run-hooks 'xref-after-jump-hook)))

;;;; Choosing a hit

(defvar fc-lsp-history nil
  "Earlier queries.")

(defvar-keymap fc-lsp-hits-map
  :doc "Keys added to the minibuffer while it offers hits."
  "C-c C-d" #'fc-lsp-go-deep
  "C-c C-e" #'fc-lsp-export
  "C-c C-k" #'fc-lsp-cancel
  "C-c C-s" #'fc-lsp-search-again)

(add-to-list 'completion-category-defaults '(fc-lsp-hit (styles substring)))

(defun fc-lsp--table (rows)
  "Return a completion table of ROWS, in their order."
  (lambda (text predicate action)
    (if (eq action 'metadata)
        '(metadata (category . fc-lsp-hit)
                   (display-sort-function . identity)
                   (cycle-sort-function . identity))
      (complete-with-action action rows text predicate))))

(defun fc-lsp--prepare-minibuffer (job)
  "Add our keys, and show the hits of JOB with what there is to say about them."
  (use-local-map (make-composed-keymap fc-lsp-hits-map (current-local-map)))
  (when (eq completing-read-function #'completing-read-default)
    ;; Other front-ends list candidates unasked, and set themselves up after this hook.
    (let ((minibuffer (current-buffer)))
      (run-at-time 0 nil (lambda ()
                           (when (eq minibuffer (window-buffer (active-minibuffer-window)))
                             (with-current-buffer minibuffer (fc-lsp--list-hits)))))))
  (when-let* ((text (or (fc-lsp--job-failure job) (fc-lsp--notices job))))
    (run-at-time 0 nil #'fc-lsp--say text)))

(defun fc-lsp--list-hits ()
  "Show the candidates, unless a completion front-end does."
  (unless (seq-some (lambda (mode) (and (boundp mode) (symbol-value mode)))
                    '(icomplete-mode vertico-mode))
    (minibuffer-completion-help)))

(defun fc-lsp--read-place (job input)
  "Read one of the hits of JOB, starting from INPUT.
If JOB ends meanwhile, return what was typed instead."
  (let* ((rows (mapcar (lambda (place) (cons (fc-lsp--row place) place)) (fc-lsp--places job)))
         (fc-lsp--choosing (cons job (1+ (minibuffer-depth))))
         (completion-ignore-case t)
         (completions-format 'one-column)
         (prompt (format "%s for %s: "
                         (if (memq job fc-lsp--running) "Local hits so far" "Hits")
                         (truncate-string-to-width
                          (fc-lsp--printable (fc-lsp--job-title job)) 40 nil nil t)))
         (choice (catch 'fc-lsp--outdated
                   (minibuffer-with-setup-hook (:append (lambda () (fc-lsp--prepare-minibuffer job)))
                     (list (completing-read prompt (fc-lsp--table rows) nil t input t))))))
    (cond ((consp choice) (cdr (or (assoc (car choice) rows) (car rows))))
          ;; A whole row, left by moving through the list, would match nothing in the new one.
          ((assoc choice rows) "")
          (t choice))))

(defun fc-lsp--choose (job)
  "Offer the hits of JOB and go to the chosen one."
  (let ((outcome ""))
    (while (and (stringp outcome) (fc-lsp--hits job))
      (setq outcome (catch 'fc-lsp--instead (fc-lsp--read-place job outcome))))
    (cond ((fc-lsp--place-p outcome) (fc-lsp--jump outcome))
          ((not (stringp outcome)) (funcall outcome))
          ((memq job fc-lsp--running) (fc-lsp--say "No local hits.  Deep search goes on."))
          (t (fc-lsp--say (concat "No hits.  " (fc-lsp--notices job)))))))

(defun fc-lsp--with-last (action)
  "Call ACTION with the last search, after leaving the list of its hits."
  (let ((job (or (car fc-lsp--choosing) fc-lsp--last (fc-lsp--fail "There is no search yet"))))
    (if fc-lsp--choosing
        (throw 'fc-lsp--instead (lambda () (funcall action job)))
      (funcall action job))))

(defun fc-lsp--read-query (prompt &optional initial)
  "Read a query with PROMPT, starting from INITIAL or the region.
The symbol at point and the last search's follow-up terms are future history."
  (let* ((follow-up (and fc-lsp--last (plist-get (fc-lsp--job-result fc-lsp--last) :followUp)))
         (region (and (use-region-p)
                      (string-clean-whitespace
                       (buffer-substring-no-properties (region-beginning) (region-end)))))
         (query (read-from-minibuffer
                 prompt (or initial region) nil nil 'fc-lsp-history
                 (delq nil (append follow-up (list (thing-at-point 'symbol t)))))))
    (if (string-blank-p query) (fc-lsp--fail "Say what to look for") query)))

;;;; Commands

;;;###autoload
(defun fc-lsp-search (query)
  "Search this project for QUERY and go to one of the hits.
QUERY is a question, a name or a quoted text.  It may hold filters,
such as path:src, -path:tests, lang:go and in:docs.

Among the hits, an empty input takes the best, and these keys work:
\\{fc-lsp-hits-map}"
  (interactive (list (fc-lsp--read-query "Search: ")))
  (fc-lsp--search (fc-lsp--root) query nil))

;;;###autoload
(defun fc-lsp-deep-search (query)
  "Search for QUERY as `fc-lsp-search' does, then let a remote model look too.
This sends code to Windsurf, and asks before the first time.  The local
hits come at once.  Leaving them does not stop the search; `fc-lsp-cancel'
does."
  (interactive (list (fc-lsp--read-query "Deep search: ")))
  (fc-lsp--search (fc-lsp--root) query t))

;;;###autoload
(defun fc-lsp-related (start end)
  "Find code like that from START to END: the region, or the code at point."
  (interactive (if (use-region-p) (list (region-beginning) (region-end)) (list (point) (point))))
  (let ((file (or (fc-lsp--local-file) (fc-lsp--fail "Related code needs a buffer with a file"))))
    (cl-flet ((position (point)
                (save-excursion
                  (goto-char point)
                  `( :line ,(1- (line-number-at-pos point t))
                     :character ,(- point (pos-bol))))))
      (fc-lsp--run (fc-lsp--root)
                   (format "code like %s:%d"
                           (file-name-nondirectory file) (line-number-at-pos start t))
                   :fc/related
                   `( :textDocument (:uri ,(fc-lsp--uri file))
                      :range (:start ,(position start) :end ,(position end)))))))

(defun fc-lsp-resume ()
  "Offer the hits of the last search again."
  (interactive)
  (fc-lsp--with-last #'fc-lsp--choose))

(defun fc-lsp-export ()
  "Show the hits of the last search in an xref buffer, best first."
  (interactive)
  (fc-lsp--with-last
   (lambda (job)
     (unless (fc-lsp--hits job) (fc-lsp--fail "The last search has no hits"))
     (let ((default-directory (fc-lsp--job-root job)))
       (xref-show-xrefs
        (lambda ()
          (mapcar (lambda (place) (xref-make (fc-lsp--summary place) place)) (fc-lsp--places job)))
        nil)))))

(defun fc-lsp-go-deep ()
  "Run a deep search on the last query."
  (interactive)
  (fc-lsp--with-last
   (lambda (job)
     (fc-lsp--search (fc-lsp--job-root job)
                     (or (fc-lsp--job-query job) (fc-lsp--read-query "Deep search: "))
                     t))))

(defun fc-lsp-search-again ()
  "Edit the last query, or take a follow-up term, and search again."
  (interactive)
  (fc-lsp--with-last
   (lambda (job)
     (fc-lsp--search (fc-lsp--job-root job)
                     (fc-lsp--read-query "Search: " (fc-lsp--job-query job))
                     nil))))

(defun fc-lsp-cancel ()
  "Cancel the running deep search."
  (interactive)
  (unless fc-lsp--running (fc-lsp--fail "No search is running"))
  (mapc #'fc-lsp--stop (copy-sequence fc-lsp--running))
  (fc-lsp--say "Cancelled."))

;;;###autoload
(defun fc-lsp-status ()
  "Say what is indexed, and why this buffer's file is or is not."
  (interactive)
  (let ((status (fc-lsp--call :fc/status (make-hash-table)))
        (file (fc-lsp--local-file)))
    ;; The answer about a file waits for indexing to end.
    (when (and file (equal (plist-get status :state) "ready"))
      (setq status (fc-lsp--call :fc/status `(:uri ,(fc-lsp--uri file)))))
    (message "%s" (mapconcat #'identity (plist-get status :sentences) "\n"))))

;;;###autoload
(defun fc-lsp-reindex ()
  "Index this project again."
  (interactive)
  (fc-lsp--call :workspace/executeCommand '(:command "fc.reindex"))
  (fc-lsp--say "Indexing again."))

;;;###autoload
(defun fc-lsp-revoke ()
  "Take back the consent to deep search in this project."
  (interactive)
  (fc-lsp--call :workspace/executeCommand '(:command "fc.revokeRemote"))
  (fc-lsp--say "Deep search will ask again before it sends anything."))

(defun fc-lsp-shutdown ()
  "Stop every server.  A search will start its project's again."
  (interactive)
  (setq fc-lsp--running nil)
  (while fc-lsp--connections
    (let ((connection (cdr (pop fc-lsp--connections))))
      (ignore-error jsonrpc-error
        (jsonrpc-request connection :shutdown (make-hash-table) :timeout 5))
      (jsonrpc-shutdown connection t)))
  (fc-lsp--say "Stopped."))

(provide 'fc-lsp)
;;; fc-lsp.el ends here
